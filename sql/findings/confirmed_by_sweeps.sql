-- One row per model, class and cue that a sweep has confirmed, with what it measured.
create or replace view confirmed_by_sweeps as
with tested_pairs as (from swept_pairs where stage = 'confirm')

select
    dataset, model, class, cue, 'hallucination' as task,
    {effect: effect, ci_low: ci_low, ci_high: ci_high} as swept
from sweep_codes('tested_pairs')
join cues using (cue_id)
where standing = 'confirmed';
