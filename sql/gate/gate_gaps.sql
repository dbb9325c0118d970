-- One row per audit in $gate_gaps: its best cue's worse accuracy, what it rules out, and an earlier
-- look that is no longer complete.
with worse_groups as (
    select
        audit_id,
        arg_max(
            {
                cue: cue,
                accuracy: case when tasks.present and not tasks.blacks_out
                    then least(rate_with, rate_without)
                    else 1 - greatest(rate_with + unclear_with, rate_without + unclear_without)
                end
            },
            (round(estimate, 9), cue_id)
        ) as best
    from query_table($gate_gaps)
    join query_table($chosen_audits) using (audit_id)
    join tasks using (task)
    join cues using (cue_id)
    where is_present and complete and not unclear_as_yes
    group by audit_id
),

bounds as (
    select
        audit_id,
        max(interval_end(estimate, n, standard_error, z_95())) filter (is_present) as at_most,
        max(asked_k) filter (not is_present and not complete) as lapsed_k
    from query_table($gate_gaps)
    group by audit_id
)

select
    scopes.*, best.cue as cue, round(best.accuracy, 9) as accuracy,
    if(scopes.adaptive, 1, bounds.at_most) as at_most, bounds.lapsed_k
from query_table($chosen_audits) as scopes
join worse_groups using (audit_id)
join bounds using (audit_id)
order by dataset, task, model, class;
