-- Note the size of each experiment of $audits that has a result, so that a larger one pays for it.
insert into probe_looks (audit_id, experiment_id, images)
with tested as (from tested_cues where audit_id in $audits::integer[])
select audit_id, experiment_id, images
from probe_effects('tested')
anti join probe_looks using (audit_id, experiment_id, images)
where effect is not null and cutouts >= fewest_examples();
