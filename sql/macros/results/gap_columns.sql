-- The rows of `gaps`, for a table of cue_statistics.
create or replace macro gap_columns(statistics) as table
select
    * exclude (held_out_gap, gap_at_most, is_best),
    warnings_about(
        k, prompts, score_with, unclear, size_with, size_without, scenes_with, scenes_without
    ) as warnings,
    is_significant(p_adjusted) as significant
from query_table(statistics);
