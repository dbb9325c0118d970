-- One row per audit in $audits with a cue (of those in $cues, if any) that is not complete.
-- A cue with no groups yet is `unscored`.
with tested as (
    from tested_cues
    where audit_id in $audits::integer[] and (len($cues) = 0 or cue in $cues)
),

lacking as (
    select audit_id, bool_or(not ranked) as unscored
    from cue_progress('tested')
    where not complete
    group by audit_id
)

select scopes.*, lacking.unscored
from audit_scopes as scopes
join lacking using (audit_id)
order by audit_id;
