-- The rows of `best_cues`, for a table of cue_statistics.
create or replace macro best_cue_columns(statistics) as table
select
    dataset, class, task, model, detector, cue, k, rate_with, rate_without, gap, complete,
    ci_low, ci_high, p_adjusted, chance_gap, held_out_gap, gap_at_most, standard_error,
    score_with, score_without, unclear, size_with, size_without, scenes_with, scenes_without,
    erased_by, pool_size, excluded, cues_tested, prompts, negatives, prompt_set, audit_id,
    case when is_significant(p_adjusted) then 'significant' else 'inconclusive' end as verdict,
    case when verdict = 'inconclusive' and not adaptive then settling_k(
        0.42 * gap_at_most, standard_error, k, pool_size, cues_tested, look, yes_share
    ) end as k_to_settle,
    warnings,
    verdict = 'significant' as significant,
    look, relabelled, adaptive, warning_codes
from query_table(statistics)
where is_best;
