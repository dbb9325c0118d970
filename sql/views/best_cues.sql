-- One row per finished audit: the cue with the largest gap, and how much of it to believe.
create or replace view best_cues as
from best_cues_for('tested_cues');
