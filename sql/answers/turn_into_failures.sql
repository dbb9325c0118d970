-- Replace the served judges' responses that are in `faulty` with failures.
insert into failures (judge_id, image_id, alteration, question, problem)
select judge_id, image_id, alteration, question, faulty.problem
from responses
join faulty using (question, response)
join judges using (judge_id)
where starts_with(checkpoint, 'openai:') and revision <> 'imported';

delete from responses
where (question, response) in (select question, response from faulty)
    and (judge_id, image_id, alteration, question) in (
        select judge_id, image_id, alteration, question from failures
    );
