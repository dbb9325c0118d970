-- The answer_statistics of a table shaped like tested_cues.
create or replace macro cue_statistics(tested) as table
with answered as (from member_answers(tested))

from answer_statistics('answered');
