-- One row per audit of a table shaped like audit_scopes that a model with one constant answer could
-- have given: over nine answers in ten are its pool's right one, and pictures of the other kind do not
-- show that the model would say otherwise.
--
-- Eight such pictures are `wanted` at first. Unless over a quarter of them are answered rightly, 32 are,
-- so that luck neither clears a constant model nor condemns a weak one.
create or replace macro constant_answers(scopes) as table
with asked as (
    select
        audit_id, ranking_id, judge_id, class, unnest(questions) as question,
        case when tasks.present and not tasks.blacks_out then 'yes' else 'no' end as usual_answer
    from query_table(scopes)
    join tasks using (task)
    where k >= smallest_group()  -- smaller groups are a trial run, which passes no gate
),

own_kind as (
    select
        audit_id, usual_answer,
        avg((answer not in (usual_answer, 'unclear'))::integer) as opposite_share
    from asked
    join pool_images(scopes) using (ranking_id, class)
    join readings using (judge_id, class, question, image_id, alteration)
    group by audit_id, usual_answer
    having opposite_share < 0.1 and avg((answer = usual_answer)::integer) > 0.5
),

doubtful as (from query_table(scopes) semi join own_kind using (audit_id)),

other_kind as (
    select
        audit_id, usual_answer, opposite_share,
        count(image_id) as available,
        count(*) filter (complete) as answered,
        avg(accuracy) filter (complete) as other_accuracy
    from own_kind
    left join other_kind_images('doubtful') using (audit_id)
    group by audit_id, usual_answer, opposite_share
)

select
    audit_id, usual_answer, answered,
    least(available, case when answered < 8 then 8 else 32 end) as wanted
from other_kind
where case
    -- With nothing to check it on, one contrary answer in fifty has to do.
    when available = 0 then opposite_share < 0.02
    when answered < least(available, 8) then true
    when answered < least(available, 32) then other_accuracy <= 0.25
    else other_accuracy <= 0.1
end;
