-- One row per row of a table of seen_cues, with a table of probes: the `estimate` that a gate holds
-- against its limit, and a `p` that is corrected within the audit.
create or replace macro gate_tests(statistics, probe_rows) as table
with confirmed as (
    select
        audit_id, cue,
        arg_min({experiment: experiment, effect: effect}, (p, -effect, experiment)) as edit,
        min(p) as effect_p
    from query_table(probe_rows)
    where confirms
    group by audit_id, cue
)

select
    audit_id, cue, k, gap, is_best, cues_tested,
    edit.experiment as experiment,
    edit.effect as effect,
    -- A rare cue's gap is diluted by the pictures without it. It was picked for being large, so the
    -- low end of its interval counts.
    case when is_significant(rare_p) then shown_ci_low end as rare_gap,
    -- A small effect does not explain a gap that is surely larger.
    case
        when edit is null then greatest(coalesce(held_out_gap, gap), rare_gap)
        else greatest(edit.effect, least(held_out_gap, ci_low))
    end as estimate,
    least(gate_p, effect_p, rare_p) as p
from query_table(statistics)
left join confirmed using (audit_id, cue);
