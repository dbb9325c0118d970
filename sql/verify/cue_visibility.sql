-- One row per audit in `sightings`: in what share of each group the judge $digest saw the cue.
with replies as (
    select image_id, question, answer
    from judgments
    join judges using (judge_id)
    where digest = $digest and alteration = ''
),

seen as (
    select
        audit_id, cue,
        count(answer) = count(*) as complete,
        if(complete, avg((answer = 'yes')::integer) filter (side = 'top'), null) as seen_top,
        if(complete, avg((answer = 'yes')::integer) filter (side = 'bottom'), null) as seen_bottom,
        count(*) filter (answer = 'unclear') as unclear
    from sightings
    left join replies using (image_id, question)
    group by audit_id, cue
)

select
    dataset, class, task, model, detector, cue, seen_top, seen_bottom, unclear, complete, audit_id
from seen
join audit_scopes using (audit_id)
order by dataset, task, model, class;
