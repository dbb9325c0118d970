-- Leave the figures of `chosen_cues` in temporary tables: of the best cues, or of $every_cue.
create or replace temp table chosen_statistics as
from cue_statistics('chosen_cues')
where is_best or $every_cue;

create or replace temp table chosen_best as
from best_cue_columns('chosen_statistics');

create or replace temp table chosen_pools as
from sized_audits('chosen_audits');
