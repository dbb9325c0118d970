-- One row per judge: its answers, and the tokens that they took.
with unclear as (
    select judge_id, count(distinct (image_id, alteration, question)) as responses
    from readings
    where answer = 'unclear'
    group by judge_id
)

select
    judges.name as model,
    count(response) as answers,
    coalesce(any_value(unclear.responses), 0) as unclear,
    sum(input_tokens) as input_tokens,
    sum(output_tokens) as output_tokens
from judges
left join responses using (judge_id)
left join unclear using (judge_id)
where not judges.forgotten
group by judges.name
order by judges.name;
