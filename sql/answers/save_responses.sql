-- Keep the rows of `arrived`: those with a problem as failures, and the others as responses. The
-- failures that they replace go.
delete from failures
where judge_id = $judge and (image_id, alteration, question) in (
    select image_id, alteration, question from arrived
);

insert into failures (judge_id, image_id, alteration, question, problem, of_picture)
select $judge, image_id, alteration, question, problem, of_picture
from arrived
where problem is not null;

insert into responses by name
select * exclude (problem, of_picture) from query_table($new_responses);
