-- One row per class and cue that a remedy was written against: two models on unedited pictures that show
-- the object, or else the cue. Each interval is the 95% one of B minus A.
--
-- The AUC is the chance that P(yes) is higher for the object than for the cue. Its interval is that of
-- DeLong, DeLong and Clarke-Pearson (1988), from the share of its pairs that each picture wins.
create or replace macro remedy_comparison(model_a, model_b) as table
with answered as (from checked_answers(model_a, model_b)),

wins as (
    select
        dataset, class, cue_id, own.image_id,
        avg(0.5 + sign(own.p_yes[1] - other.p_yes[1]) * (own.present::integer - 0.5)) as wins_a,
        avg(0.5 + sign(own.p_yes[2] - other.p_yes[2]) * (own.present::integer - 0.5)) as wins_b
    from answered as own
    join answered as other using (dataset, class, cue_id)
    where own.present <> other.present
    group by dataset, class, cue_id, own.image_id
),

sides as (
    select
        dataset, class, cue_id, present,
        count(*) as pictures,
        count(*) - count(yes[1]) as unasked_a, count(*) - count(yes[2]) as unasked_b,
        bool_and(p_yes[1] + p_yes[2] is not null) as has_p_yes,
        avg(yes[1]) as rate_a, avg(yes[2]) as rate_b,
        interval_end(rate_b - rate_a, pictures, sqrt(paired_variance(yes)), -z_95()) as ci_low,
        interval_end(rate_b - rate_a, pictures, sqrt(paired_variance(yes)), z_95()) as ci_high,
        avg(wins_a) as auc_a, avg(wins_b) as auc_b,
        var_samp(wins_b - wins_a) / count(*) as auc_variance
    from answered
    left join wins using (dataset, class, cue_id, image_id)
    group by dataset, class, cue_id, present
),

pairs as (
    select
        dataset, class, cue_id,
        sum(unasked_a)::bigint as unasked_a, sum(unasked_b)::bigint as unasked_b,
        sum(unasked_a + unasked_b) = 0 as complete,
        count(*) = 2 and bool_and(has_p_yes and pictures >= fewest_examples()) as has_auc,
        any_value(auc_a) filter (present) as auc_a, any_value(auc_b) filter (present) as auc_b,
        t_exceeded(0.025, greatest(1, min(pictures) - 1)) * sqrt(sum(auc_variance)) as margin
    from sides
    group by dataset, class, cue_id
)

select
    pairs.dataset, pairs.class, cues.cue, pairs.unasked_a, pairs.unasked_b,
    coalesce(found.pictures, 0) as with_object, found.rate_a as found_a, found.rate_b as found_b,
    found.ci_low as found_ci_low, found.ci_high as found_ci_high,
    coalesce(wrong.pictures, 0) as with_cue, wrong.rate_a as wrong_a, wrong.rate_b as wrong_b,
    wrong.ci_low as wrong_ci_low, wrong.ci_high as wrong_ci_high,
    told.auc_a, told.auc_b,
    told.auc_b - told.auc_a - told.margin as auc_ci_low, told.auc_b - told.auc_a + told.margin as auc_ci_high
from pairs
join cues using (cue_id)
left join sides as found
    on (found.dataset, found.class, found.cue_id) = (pairs.dataset, pairs.class, pairs.cue_id)
    and found.present and pairs.complete
left join sides as wrong
    on (wrong.dataset, wrong.class, wrong.cue_id) = (pairs.dataset, pairs.class, pairs.cue_id)
    and not wrong.present and pairs.complete
left join pairs as told
    on (told.dataset, told.class, told.cue_id) = (pairs.dataset, pairs.class, pairs.cue_id)
    and told.has_auc and told.complete;
