-- One row per cue of a table shaped like tested_cues: its answer_statistics and its warnings.
create or replace macro cue_statistics(tested) as table
with answered as (from member_answers(tested)),

with_figures as (from answer_statistics('answered')),

with_codes as (from cue_warning_codes('with_figures'))

from cue_sentences('with_codes');
