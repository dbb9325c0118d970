-- One row per model, class and cue that a sweep has tried, at the last stage that it reached.
create or replace view effects as
from sweep_effects('swept_pairs')
qualify stage = min(stage) over (partition by judge_id, dataset, class, cue_id);
