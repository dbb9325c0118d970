-- One row per audit in $chosen_audits and removed cue that it never covered, though another audit
-- of the same pool found a clear gap above $threshold on it.
with elsewhere as (
    from tested_cues
    semi join query_table($chosen_audits) using (dataset, class, task, negatives)
    where removed
),

guilty as (
    select distinct dataset, gaps.class, task, negatives, cue_id, cue
    from gaps_at_every_look('elsewhere') as gaps
    join elsewhere using (audit_id, cue_id)
    where estimate > $threshold::double and interval_end(estimate, n, standard_error, -2.58) > 0
)

select scopes.*, guilty.cue
from query_table($chosen_audits) as scopes
join guilty using (dataset, class, task, negatives)
anti join query_table($chosen_cues) using (audit_id, cue_id)
order by audit_id, cue;
