-- One row per judge, question and response.
select distinct
    judge_id, question, response, vetted,
    starts_with(checkpoint, 'openai:') and revision <> 'imported' as served,
    revision = 'imported' as imported
from judgments
join judges using (judge_id)
