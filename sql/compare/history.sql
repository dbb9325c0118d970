-- One row per audit of a lineup in $shared_answers: its accuracies there, and its own finding.
with placed as (
    select
        lineup_id, cue, k, is_hard,
        unnest(accuracies) as accuracy,
        generate_subscripts(accuracies, 1) as place
    from contested_answers($shared_answers)
),

measured as (
    select
        lineup_id, place, cue, k,
        round(avg(accuracy) filter (is_hard), 12) as hard_accuracy,
        round(avg(accuracy) filter (not is_hard), 12) as easy_accuracy
    from placed
    group by lineup_id, place, cue, k
)

select
    scopes.dataset, scopes.class, scopes.task, scopes.model, scopes.detector, measured.cue,
    measured.k, hard_accuracy, easy_accuracy, found.standing, found.cue as finding_cue,
    scopes.negatives, scopes.prompt_set, audit_id
from measured
join query_table($lined_up) using (lineup_id, place)
join audit_scopes as scopes using (audit_id)
left join query_table($findings) as found using (audit_id)
order by
    scopes.dataset, scopes.task, scopes.negatives, scopes.detector, scopes.prompt_set, scopes.class,
    place;
