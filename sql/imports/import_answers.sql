-- Store the `kept` rows of `offered`, in place of those that `matched` says differ.
delete from judgments
using matched
where judgments.judge_id = $judge
    and judgments.image_id = matched.image_id
    and judgments.question = matched.question
    and judgments.alteration = ''
    and matched.differs;

insert into judgments (judge_id, image_id, alteration, question, response, answer)
select $judge, image_id, '', question, response, answer
from offered
semi join kept using (row)
anti join (from matched where not differs) using (row);
