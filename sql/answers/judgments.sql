-- One row per response and class that it is read for.
create or replace view judgments as
select
    judge_id, image_id, alteration, question, readings.class, responses.response, readings.answer,
    readings.p_yes, responses.input_tokens, responses.output_tokens
from responses
join readings using (judge_id, image_id, alteration, question);
