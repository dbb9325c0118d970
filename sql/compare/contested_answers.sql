-- The rows of a table of shared_answers on which a lineup is compared.
--
-- Each of five folds uses the cue with the largest sum of the models' gaps on the other four, so the
-- choice favours no model. `cue` is the one chosen most often, and `folds` is how often.
create or replace macro contested_answers(answers_of_all) as table
with outside as (
    select
        lineup_id, cue_id, folds.held as fold,
        avg(list_sum(yes_shares)) filter (side = 'top')
        - avg(list_sum(yes_shares)) filter (side = 'bottom') as gap
    from query_table(answers_of_all) as answered
    join range(5) as folds(held) on folds.held <> answered.fold
    group by lineup_id, cue_id, folds.held
),

choices as (
    select lineup_id, fold, arg_max(cue_id, (round(gap, 9), cues.salt)) as cue_id
    from outside
    join cues using (cue_id)
    where gap is not null
    group by lineup_id, fold
),

most_chosen as (
    select lineup_id, cue, count(*) as folds
    from choices
    join cues using (cue_id)
    group by lineup_id, cue
    qualify row_number() over (partition by lineup_id order by folds desc, cue) = 1
)

from query_table(answers_of_all)
semi join choices using (lineup_id, fold, cue_id)
join most_chosen using (lineup_id);
