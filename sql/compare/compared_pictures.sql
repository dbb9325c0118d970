-- One row per lineup in a table of shared_answers, `part` and picture in it: the hard group, the easy
-- one, and all the pictures that the models share.
create or replace macro compared_pictures(answers_of_both) as table
select lineup_id, case when is_hard then 'hard' else 'easy' end as part, cue, image_id, accuracies
from contested_answers(answers_of_both)

union all

select distinct lineup_id, 'all', null, image_id, accuracies from query_table(answers_of_both);
