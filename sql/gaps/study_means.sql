-- The rows of `model_summary` for tables shaped like audit_pools and best_cues.
create or replace macro study_means(audited, best_rows) as table
select
    scopes.dataset, scopes.task, scopes.model, scopes.detector,
    count(best.cue) filter (not scopes.adaptive) as classes,
    count(*) filter (best.cue is null and scopes.skipped is null) as classes_pending,
    round(avg(best.rate_with) filter (not scopes.adaptive), 12) as rate_with,
    round(avg(best.rate_without) filter (not scopes.adaptive), 12) as rate_without,
    round(avg(best.gap) filter (not scopes.adaptive), 12) as gap,
    round(avg(best.held_out_gap) filter (not scopes.adaptive), 12) as held_out_gap,
    round(avg(best.chance_gap) filter (not scopes.adaptive), 12) as chance_gap,
    count(*) filter (best.significant and not scopes.adaptive) as classes_significant,
    count(scopes.skipped) as classes_skipped,
    scopes.negatives, scopes.prompt_set,
    count(*) filter (best.adaptive) as classes_adaptive
from query_table(audited) as scopes
left join query_table(best_rows) as best using (audit_id)
group by
    scopes.dataset, scopes.task, scopes.model, scopes.detector, scopes.negatives, scopes.prompt_set;
