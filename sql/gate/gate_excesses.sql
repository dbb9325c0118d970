-- One row per audit in $tests: its test that fails $threshold most plainly, or else its best
-- cue's, and the gap that would have been caught there. Confirmed ones come first.
with spreads as (
    select audit_id, avg(agreement) as agreement, max(n) as largest_n
    from query_table($gate_gaps)
    where complete
    group by audit_id
),

strongest as (
    select outcomes.*, listed.removed
    from gate_outcomes($tests, $threshold::double) as outcomes
    join query_table($chosen_cues) as listed using (audit_id, cue)
    qualify 1 = row_number() over (
        partition by audit_id
        order by
            fails desc, is_present desc, unclear_as_yes, effect desc nulls last,
            estimate desc, is_best desc, cue
    )
)

select
    scopes.* exclude (k), cue, asked_k as k, removed, is_present, unclear_as_yes,
    gap, rare_gap, experiment, effect, estimate, p, fails,
    catchable_gap($threshold::double, largest_n, agreement, audits_tested * cues_tested) as catchable
from strongest
join spreads using (audit_id)
join query_table($chosen_audits) as scopes using (audit_id)
order by effect is null, estimate desc, audit_id;
