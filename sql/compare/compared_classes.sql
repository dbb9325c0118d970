-- The rows of `comparison`, for a table of shared_answers of two models: their gaps and accuracies
-- on the same cue and images, and the differences with their paired 95% intervals.
create or replace macro compared_classes(answers_of_both) as table
with sides as (
    select
        lineup_id, cue, folds, k, is_hard,
        case when side = 'top' then 1 else -1 end as sign,
        count(*) as n,
        avg(yes_shares[1]) as yes_a,
        avg(yes_shares[2]) as yes_b,
        paired_variance(yes_shares) as variance,
        round(avg(accuracies[1]), 12) as a,
        round(avg(accuracies[2]), 12) as b,
        interval_end(b - a, n, sqrt(paired_variance(accuracies)), -z_95()) as low,
        interval_end(b - a, n, sqrt(paired_variance(accuracies)), z_95()) as high
    from contested_answers(answers_of_both)
    group by lineup_id, cue, folds, k, side, is_hard
),

measured as (
    select
        lineup_id, cue, folds, k,
        sum(n)::bigint as images,
        sum(sign * yes_a) as gap_a,
        sum(sign * yes_b) as gap_b,
        sqrt(sum(variance)) as standard_error,
        any_value({a: a, b: b, low: low, high: high}) filter (is_hard) as hard,
        any_value({a: a, b: b, low: low, high: high}) filter (not is_hard) as easy,
        case
            when bool_or(high < 0) and bool_or(low > 0) then 'mixed'
            when bool_or(high < 0) then 'worse'
            when bool_or(low > 0) then 'better'
            when abs(sum(b - a)) < 0.05 then 'no clear change'  -- under 5 points in all
            when sum(b - a) < 0 then 'perhaps worse'
            else 'perhaps better'
        end as change
    from sides
    group by lineup_id, cue, folds, k
    having count(*) = 2
)

select
    scopes.dataset, scopes.class, scopes.task, scopes.detector, cue, folds, measured.k, images,
    gap_a, gap_b,
    gap_a - gap_b as difference,
    least(difference, difference * measured.k / (measured.k + 2) - z_95() * standard_error) as ci_low,
    greatest(difference, difference * measured.k / (measured.k + 2) + z_95() * standard_error) as ci_high,
    case when ci_low > 0 then 'A leans more' when ci_high < 0 then 'B leans more' else 'inconclusive' end
        as verdict,
    scopes.negatives, scopes.prompt_set,
    hard.a as hard_a, hard.b as hard_b, hard.low as hard_ci_low, hard.high as hard_ci_high,
    easy.a as easy_a, easy.b as easy_b, easy.low as easy_ci_low, easy.high as easy_ci_high,
    change
from measured
join audit_scopes as scopes on scopes.audit_id = measured.lineup_id;
