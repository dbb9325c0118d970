-- The rows of `gaps`, for a table of cue_statistics.
create or replace macro gap_columns(statistics) as table
select
    dataset, class, task, model, detector, cue, k, rate_with, rate_without, gap, complete,
    ci_low, ci_high, p_adjusted, chance_gap, standard_error, score_with, score_without, unclear,
    size_with, size_without, scenes_with, scenes_without, erased_by, pool_size, excluded,
    cues_tested, prompts, finished, negatives, prompt_set, audit_id, warnings,
    is_significant(p_adjusted) as significant,
    same_size_gap, same_size_ci_low, same_size_ci_high, same_size_p, relabelled, adaptive,
    warning_codes
from query_table(statistics);
