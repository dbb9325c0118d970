-- Leave every figure of `chosen_cues` in temporary tables: of the cues that a finding may name, or
-- of $every_cue.
create or replace temp table chosen_statistics as
from cue_statistics('chosen_cues')
where is_candidate or $every_cue;

create or replace temp table chosen_best as
from best_cue_columns('chosen_statistics');
