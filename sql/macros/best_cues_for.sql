-- The rows of `best_cues` for a table shaped like tested_cues.
create or replace macro best_cues_for(tested) as table
select
    * exclude (finished),
    case when p_adjusted < 0.05 then 'significant' else 'inconclusive' end as verdict,
    -- The K that finds, four times in five, the held-out gap or half of what is not ruled out.
    case when verdict = 'inconclusive' then 10 * ceil(k / 10 * greatest(1.2, (
        (normal_quantile(0.05 / cues_tested) + 0.84) * standard_error
        / greatest(held_out_gap, gap_at_most / 2, 0.01)
    ) ** 2)) end::bigint as k_to_settle,
    warnings_about(
        k, prompts, score_with, unclear, size_with, size_without, scenes_with, scenes_without
    ) as warnings
from gaps_of(tested, true);
