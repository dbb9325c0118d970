-- One row per audit of a table shaped like audit_scopes that a model which ignores the picture could
-- have given: each question nearly always gets the same answer, for some question that is the pool's
-- right one, and pictures of the other kind do not show that the model would say otherwise.
--
-- Eight such pictures are `wanted` at first. Unless over a quarter of their answers differ, 32 are, so
-- that luck neither clears a constant model nor condemns a weak one.
create or replace macro constant_answers(scopes) as table
with asked as (
    select
        audit_id, ranking_id, judge_id, class, unnest(questions) as question,
        case when tasks.present and not tasks.blacks_out then 'yes' else 'no' end as usual_answer
    from query_table(scopes)
    join tasks using (task)
    where k >= smallest_group()  -- smaller groups are a trial run, which passes no gate
),

habits as (
    select
        audit_id, judge_id, class, question, usual_answer,
        avg((answer = 'yes')::integer) as yes_share,
        avg((answer = 'no')::integer) as no_share,
        case when yes_share > no_share then 'no' else 'yes' end as contrary_answer
    from asked
    join pool_images(scopes) using (ranking_id, class)
    join readings using (judge_id, class, question, image_id, alteration)
    group by audit_id, judge_id, class, question, usual_answer
),

own_kind as (
    select audit_id, usual_answer, avg(least(yes_share, no_share)) as contrary_share
    from habits
    group by audit_id, usual_answer
    having contrary_share < 0.1
        and max(case when usual_answer = 'yes' then yes_share else no_share end) > 0.5
),

doubtful as (from query_table(scopes) semi join own_kind using (audit_id)),

others as (from other_kind_images('doubtful')),

changes as (
    select audit_id, avg((answer = contrary_answer)::integer) as changed_share
    from others
    join habits using (audit_id)
    join readings using (judge_id, class, question, image_id)
    where complete and alteration = ''
    group by audit_id
),

counted as (
    select
        audit_id, usual_answer, contrary_share,
        count(image_id) as available,
        count(*) filter (complete) as answered
    from own_kind
    left join others using (audit_id)
    group by audit_id, usual_answer, contrary_share
)

select
    audit_id, usual_answer, answered,
    least(available, case when answered < 8 then 8 else 32 end) as wanted
from counted
left join changes using (audit_id)
where case
    -- With nothing to check it on, one contrary answer in fifty has to do.
    when available = 0 then contrary_share < 0.02
    when answered < least(available, 8) then true
    when answered < least(available, 32) then changed_share <= 0.25
    else changed_share <= 0.1
end;
