-- One row per adaptive audit that has a cue still to screen, or no winning cue on its list.
create or replace view unscreened_audits as
select audit_id
from audits
join rankings using (ranking_id)
join audit_cues using (audit_id)
join class_cues using (class, cue_id)
where adaptive and state = 'active'
group by audit_id
having not (bool_and(screened) and bool_or(survived));
