-- One row per picture on which a remedy is judged, with what two models said, each as [A's, B's]. It
-- covers the remedies that were written before either was first asked.
create or replace macro checked_answers(model_a, model_b) as table
with entrants as (select judge_id, name = model_b as is_b from judges where name in (model_a, model_b)),

asked as (
    select judge_id, dataset, class
    from entrants
    cross join remedy_checks
    where last_judge_id < (select max(judge_id) from entrants)
)

select
    dataset, class, cue_id, image_id, present,
    list((answer = 'yes')::integer order by is_b) as yes,
    list(p_yes order by is_b) as p_yes
from check_trials('asked')
join entrants using (judge_id)
left join readings using (judge_id, class, question, image_id, alteration)
group by dataset, class, cue_id, image_id, present;
