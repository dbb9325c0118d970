-- The rows of `findings`, for tables of cue_statistics and of probes.
create or replace macro finding_columns(statistics, probe_rows) as table
with supported as (from supported_cues(statistics, probe_rows)),

examined as (
    select
        supported.*, on_object, seen_top, suspects,
        case when suspects > 0 then difference_without_suspects / prompts end
            as gap_without_suspects
    from supported
    join picture_checks('supported') using (audit_id, class)
),

judged as (
    select
        examined.*,
        unmeasured_for(
            k, ranks, unclear_share,
            case when tasks.present and not tasks.blacks_out then 1 - yes_share else yes_share end,
            any_significant
        ) as fault,
        case
            when confirmed then 'confirmed'
            when fault is not null then 'unmeasured'
            when not (any_significant or is_same_size_best) then 'inconclusive'
            when isolated_gap is not null then 'confounded'
            when is_same_size_best or same_size_p is null then 'associated'
            else 'confounded'
        end as standing,
        tasks.present
    from examined
    join tasks using (task)
)

select
    dataset, class, task, model, detector, cue, standing,
    reason_for(
        standing, cue, fault, gap, gap_at_most, same_size_gap, same_size_p, size_with, size_without,
        probed, edit, isolated_gap, seen_top, adaptive
    ) as reason,
    gap, held_out_gap, same_size_gap, edit.effect as effect, similar_cues,
    warnings_about(
        k, prompts, score_with, unclear, size_with, size_without, scenes_with, scenes_without,
        seems_blind, trained, samples, refuses_logprobs
    ) || picture_warnings(present, k, gap, on_object, suspects, gap_without_suspects) as warnings,
    best_cue, probed, on_object, seen_top, suspects, gap_without_suspects, k,
    negatives, prompt_set, audit_id, adaptive
from judged;
