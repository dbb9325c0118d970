-- One row per judge: its answers, and the tokens that they took.
select
    judges.name as model,
    count(judgments.answer) as answers,
    count(*) filter (judgments.answer = 'unclear') as unclear,
    sum(input_tokens) as input_tokens,
    sum(output_tokens) as output_tokens
from judges
left join judgments using (judge_id)
where not judges.forgotten
group by judges.name
order by judges.name;
