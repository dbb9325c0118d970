-- One row per finished audit: the cue with the largest gap, and how much of it to believe.
create or replace view best_cues as
with measured_cues as (from cue_statistics('tested_cues'))

from best_cue_columns('measured_cues');
