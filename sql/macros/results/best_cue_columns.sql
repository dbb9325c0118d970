-- The rows of `best_cues`, for a table of cue_statistics.
create or replace macro best_cue_columns(statistics) as table
select
    dataset, class, task, model, detector, cue, k, rate_with, rate_without, gap, complete,
    ci_low, ci_high, p_adjusted, chance_gap, held_out_gap, gap_at_most, standard_error,
    score_with, score_without, unclear, size_with, size_without, scenes_with, scenes_without,
    erased_by, pool_size, excluded, cues_tested, prompts, negatives, prompt_set, audit_id,
    case when is_significant(p_adjusted) then 'significant' else 'inconclusive' end as verdict,
    -- The K that finds, four times in five, the held-out gap or half of what is not ruled out.
    case when verdict = 'inconclusive' then 10 * ceil(k / 10 * greatest(1.2, (
        (normal_quantile(0.05 / cues_tested) + 0.84) * standard_error
        / greatest(held_out_gap, gap_at_most / 2, 0.01)
    ) ** 2)) end::bigint as k_to_settle,
    warnings_about(
        k, prompts, score_with, unclear, size_with, size_without, scenes_with, scenes_without
    ) as warnings,
    verdict = 'significant' as significant
from query_table(statistics)
where is_best;
