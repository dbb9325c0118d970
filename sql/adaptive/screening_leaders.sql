-- One row per audit in $standings that has all its answers: the cue that leads.
select
    audit_id,
    arg_min(cue_id, place) as leader,
    max(z) as z,
    max(z) - coalesce(max(z) filter (place = 2), 0) as lead
from query_table($standings)
group by audit_id
having bool_and(answered);
