-- One row per cue that could be a finding, for tables of answer_statistics and of probes: the
-- `estimate` that a gate holds against its limit, and a `p` that is corrected within the audit.
create or replace macro gate_tests(statistics, probe_rows) as table
with experiments_run as (
    select
        *,
        -- As in fine_p. The sign flips show no p under a thousandth.
        case when p > 0.001 then p else least(
            p,
            count(*) over (partition by audit_id)
                * normal_tail(effect * images / (images + 2) / standard_error)
        ) end as effect_p
    from query_table(probe_rows)
),

confirmed as (
    select
        audit_id, cue,
        arg_min({experiment: experiment, effect: effect}, (p, -effect, experiment)) as edit,
        min(effect_p) as effect_p
    from experiments_run
    where confirms
    group by audit_id, cue
)

select
    audit_id, cue, k, gap, is_best, cues_tested,
    edit.experiment as experiment,
    edit.effect as effect,
    -- A small effect does not explain a gap that is surely larger.
    case
        when edit is null then coalesce(held_out_gap, gap)
        else greatest(edit.effect, least(held_out_gap, ci_low))
    end as estimate,
    least(gate_p, effect_p) as p
from query_table(statistics)
left join confirmed using (audit_id, cue)
where finished and is_candidate;
