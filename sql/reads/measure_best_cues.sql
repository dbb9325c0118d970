-- Leave the best of `chosen_cues` in a temporary table. This spares the test among equal sizes.
create or replace temp table chosen_best as
with measured_cues as (from cue_statistics('chosen_cues'))

from best_cue_columns('measured_cues');
