-- The rows of a table of sweep_effects, without the screen's where a pair has gone on from it.
create or replace macro at_last_stage(staged) as table
from query_table(staged)
qualify stage = 'confirm' or count(*) over (partition by judge_id, dataset, class, cue_id) = 1;
