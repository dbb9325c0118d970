-- One row per pair of a table shaped like swept_pairs: the effect of the cue, and its standard error.
--
-- The pictures that share a cut-out are averaged first and count as one, so that a single odd cut-out
-- cannot pass for the cue.
create or replace macro sweep_tallies(pairs) as table
with per_cutout as (
    select
        judge_id, dataset, class, cue_id, stage, cutout_id,
        bool_or(carries) as carries,
        bool_and(settled) as settled,
        any_value(all_cutouts) as all_cutouts,
        any_value(fair_cutouts) as fair_cutouts,
        any_value(mostly_carries) as mostly_carries,
        any_value(looks_alike) as looks_alike,
        count(*) filter (is_asked) as pictures,
        avg(lean_with - lean_without) filter (is_asked) as rise,
        avg(yes_with) filter (is_asked) as yes_with,
        avg(yes_without) filter (is_asked) as yes_without,
        avg(has_p_yes::integer) filter (is_asked) as p_yes_share,
        avg(is_unclear::integer) filter (is_asked) as unclear_share
    from sweep_answers(pairs)
    group by judge_id, dataset, class, cue_id, stage, cutout_id
)

select
    judge_id, dataset, class, cue_id, stage,
    any_value(question) as question,
    any_value(images) as images,
    any_value(chances) as chances,
    any_value(look) as look,
    coalesce(bool_and(settled), true) as complete,
    coalesce(any_value(all_cutouts), 0) as all_cutouts,
    coalesce(any_value(fair_cutouts), 0) as cutouts,
    list_sort(coalesce(list(cutout_id) filter (carries), [])) as carrying,
    any_value(mostly_carries) as mostly_carries,
    count(*) filter (looks_alike) as alike_cutouts,
    coalesce(sum(pictures), 0)::bigint as pictures,
    avg(p_yes_share) > 0.5 as on_p_yes,
    avg(unclear_share) as unclear_share,
    case when complete then round(avg(rise), 9) end as effect,
    case when complete then round(avg(yes_with), 9) end as rate_with,
    case when complete then round(avg(yes_without), 9) end as rate_without,
    round(sqrt(var_samp(rise) / count(rise)), 9) as standard_error
from query_table(pairs)
left join per_cutout using (judge_id, dataset, class, cue_id, stage)
group by judge_id, dataset, class, cue_id, stage;
