-- Keep the rows of `new_judgments`: replies as judgments, and those with a problem as failures.
delete from failures
using new_judgments as new
where failures.judge_id = $judge
    and failures.image_id = new.image_id
    and failures.alteration = new.alteration
    and failures.question = new.question;

insert into failures (judge_id, image_id, alteration, question, problem)
select $judge, image_id, alteration, question, problem from new_judgments where problem is not null;

insert into judgments (
    judge_id, image_id, alteration, question, response, answer, p_yes, input_tokens, output_tokens,
    vetted
)
select
    $judge, image_id, alteration, question, response, answer, p_yes, input_tokens, output_tokens, true
from new_judgments
anti join (
    from judgments
    where judge_id = $judge and image_id in (select image_id from new_judgments)
) as known using (image_id, alteration, question)
where problem is null;
