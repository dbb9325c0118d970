-- One row per judge and problem: how many questions wait to be asked again.
select judges.name as model, problem, count(*) as questions
from failures
join judges using (judge_id)
group by judges.name, problem
order by questions desc, model, problem;
