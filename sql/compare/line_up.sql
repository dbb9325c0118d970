-- Leave what $models, with $prompt_sets, have all answered about `chosen_cues` in temporary tables.
create or replace temp table lined_up as
from lineups('chosen_audits', $models::varchar[], $prompt_sets::varchar[]);

create or replace temp table answers_of_all as
from shared_answers('chosen_cues', 'lined_up');
