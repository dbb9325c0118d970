-- The rows of `findings`, for tables of cue_statistics and of probes.
create or replace macro finding_columns(statistics, probe_rows) as table
with looked_at as (from seen_cues(statistics)),

supported as (from supported_cues('looked_at', probe_rows)),

coded as (from finding_codes('supported'))

select
    dataset, class, task, model, detector, cue, standing, reason,
    gap, held_out_gap, same_size_gap,
    case reason_code when 'confirmed_by_sweep' then swept.effect else edit.effect end as effect,
    similar_cues,
    warnings || picture_warnings as warnings,
    best_cue, probed, on_object, seen_top, suspects, gap_without_suspects, k,
    negatives, prompt_set, audit_id, adaptive,
    reason_code, warning_codes || picture_codes as warning_codes,
    case when is_checked then shown end as shown,
    case when is_there then shown_rate end as shown_rate,
    rate_without
from finding_sentences('coded');
