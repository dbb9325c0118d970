-- One row per finished audit, with its best-supported cue, and per pair that a sweep has confirmed: how
-- that stands, and why.
create or replace view findings as
with measured_cues as (from cue_statistics('tested_cues') where is_candidate),

tested_pairs as (from swept_pairs where stage = 'confirm')

select *, 'audit' as source from finding_columns('measured_cues', 'probes')

union all by name

select
    dataset, class, 'hallucination' as task, model, cue, standing, reason, effect, warnings, reason_code,
    warning_codes, []::varchar[] as similar_cues, true as probed, false as adaptive,
    'sweep' as prompt_set, 'sweep' as source
from sweep_effects('tested_pairs')
where standing = 'confirmed';
