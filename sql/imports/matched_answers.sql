-- Leave in the temporary table `matched` the `kept` rows of `offered` that $judge has already.
create or replace temp table matched as
select
    offered.row, image_id, question,
    stored.response as stored, stored.response <> offered.response as differs
from offered
join judgments as stored using (image_id, question)
semi join kept using (row)
where stored.judge_id = $judge and stored.alteration = '';
