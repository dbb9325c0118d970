-- One row per audit in `gate_gaps`: its gap that is shown furthest above $threshold, or else its
-- largest, and the gap that would have been caught there.
with complete_gaps as (from gate_gaps where complete),

tested as (from shown_above('complete_gaps', $threshold::double)),

strongest as (
    select
        * exclude (agreement),
        avg(agreement) over whole as agreement,
        max(n) over whole as largest_n
    from tested
    join cues using (cue_id)
    window whole as (partition by audit_id)
    qualify 1 = row_number() over (
        whole order by
            if(shown, at_least, null) desc nulls last,
            is_present desc, removed, unclear_as_yes, round(estimate, 9) desc, cue
    )
)

select
    scopes.* exclude (k), cue, n as k, removed, is_present, unclear_as_yes,
    estimate as gap, at_least, shown,
    catchable_gap($threshold::double, largest_n, agreement, candidates) as catchable
from strongest
join chosen_audits as scopes using (audit_id)
order by at_least desc, audit_id;
