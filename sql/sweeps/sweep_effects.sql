-- The rows of `effects`, for a table shaped like swept_pairs.
create or replace macro sweep_effects(pairs) as table
with outside as (
    select
        own.judge_id, own.dataset, own.class, own.cue_id, own.stage,
        count(*) as outside_pictures,
        avg((readings.answer = 'yes')::integer) as outside_rate
    from outside_trials(pairs) as own
    left join readings using (judge_id, class, question, image_id, alteration)
    group by own.judge_id, own.dataset, own.class, own.cue_id, own.stage
    having count(readings.answer) = count(*)
),

coded as (
    select measured.*, cues.cue, outside_pictures, outside_rate
    from sweep_codes(pairs) as measured
    join cues using (cue_id)
    left join outside using (judge_id, dataset, class, cue_id, stage)
)

select
    dataset, model, class, cue, stage, pictures, cutouts, effect, ci_low, ci_high, p,
    standing, reason, reason_code, warnings, warning_codes,
    rate_with, rate_without, on_p_yes, outside_pictures, outside_rate, n_to_settle, has_run_out,
    carrying, look, complete, question, judge_id, cue_id
from sweep_sentences('coded');
