-- One row per model, class and cue that a sweep has tried, at the last stage that it reached.
create or replace view effects as
with staged as (from sweep_effects('swept_pairs'))

from at_last_stage('staged');
