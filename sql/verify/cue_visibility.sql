-- One row per audit in $trials: in what share of each group the judge saw the cue.
with seen as (
    select
        audit_id, cue,
        count(answer) = count(*) as complete,
        if(complete, avg((answer = 'yes')::integer) filter (side = 'top'), null) as seen_top,
        if(complete, avg((answer = 'yes')::integer) filter (side = 'bottom'), null) as seen_bottom,
        count(*) filter (answer = 'unclear') as unclear
    from (select *, cue as class from query_table($trials))
    left join readings using (judge_id, class, image_id, alteration, question)
    group by audit_id, cue
)

select
    dataset, class, task, model, detector, cue, seen_top, seen_bottom, unclear, complete, audit_id
from seen
join audit_scopes using (audit_id)
order by dataset, task, model, class;
