-- One row per ranking and cue that is itself a labelled class: the ranking against those labels,
-- at K = 50.
create or replace view cue_checks as
from cues_against_labels('rankings', 50);
