-- The rows of `gaps` for a table shaped like tested_cues.
create or replace macro gaps_for(tested) as table
select
    * exclude (held_out_gap, gap_at_most),
    warnings_about(
        k, prompts, score_with, unclear, size_with, size_without, scenes_with, scenes_without
    ) as warnings
from gaps_of(tested, false);
