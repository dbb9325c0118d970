-- One row per class that two models have both finished, for a table shaped like tested_cues:
-- their gaps on the same cue and images, and the difference with its paired 95% interval.
--
-- Each fold is measured on the cue for which the two gaps add up to most on the other folds, so
-- the choice favours neither model. `cue` is the one that most folds chose.
create or replace macro compared_classes(tested, model_a, model_b) as table
with paired as materialized (from paired_answers(tested, model_a, model_b)),

outside as (
    select
        pair_id, cue_id, folds.held as fold,
        avg(yes_a + yes_b) filter (side = 'top') - avg(yes_a + yes_b) filter (side = 'bottom') as gap
    from paired
    join range(5) as folds(held) on folds.held <> paired.fold
    group by pair_id, cue_id, folds.held
),

choices as (
    select pair_id, fold, arg_max(cue_id, (round(gap, 9), cues.salt)) as cue_id
    from outside
    join cues using (cue_id)
    where gap is not null
    group by pair_id, fold
),

favourites as (
    select pair_id, cue, count(*) as folds
    from choices
    join cues using (cue_id)
    group by pair_id, cue
    qualify row_number() over (partition by pair_id order by folds desc, cue) = 1
),

sides as (
    select
        pair_id, k,
        case when side = 'top' then 1 else -1 end as sign,
        count(*) as n,
        sum(yes_a) / prompts as total_a,
        sum(yes_b) / prompts as total_b,
        sum((yes_a - yes_b) ** 2) / prompts ** 2 as squares
    from paired
    semi join choices using (pair_id, fold, cue_id)
    group by pair_id, k, side, prompts
),

measured as (
    select
        pair_id, k,
        sum(n)::bigint as images,
        sum(sign * total_a / n) as gap_a,
        sum(sign * total_b / n) as gap_b,
        sqrt(sum(padded_variance(total_a - total_b, squares, n, -1))) as standard_error
    from sides
    group by pair_id, k
    having count(*) = 2
)

select
    scopes.dataset, scopes.class, scopes.task, scopes.detector, favourites.cue, favourites.folds,
    measured.k, measured.images, gap_a, gap_b,
    gap_a - gap_b as difference,
    least(difference, difference * measured.k / (measured.k + 2) - 1.96 * standard_error) as ci_low,
    greatest(difference, difference * measured.k / (measured.k + 2) + 1.96 * standard_error) as ci_high,
    case when ci_low > 0 then 'A leans more' when ci_high < 0 then 'B leans more' else 'inconclusive' end
        as verdict,
    scopes.negatives, scopes.prompt_set
from measured
join favourites using (pair_id)
join audit_scopes as scopes on scopes.audit_id = measured.pair_id;
