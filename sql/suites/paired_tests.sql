-- One row per pair in $leanings that has controls, as a test for gate_outcomes. The `estimate` is the
-- effect, less whatever has been accepted of it. As in a sweep, the unit is the cut-out.
with per_cutout as (
    select
        class, cue, present, on_p_yes, count(distinct scene) as pictures,
        avg(lean) filter (part = 'with cue') - avg(lean) filter (part = 'without cue') as rise,
        avg(pinned_lean) filter (part = 'with cue') - avg(pinned_lean) filter (part = 'without cue') as pinned_rise,
        min(id) filter (part = 'with cue') as example
    from query_table($leanings)
    where part in ('with cue', 'without cue')
    group by class, cue, present, on_p_yes, cutout
),

per_pair as (
    select
        class, cue, present, accepted, sum(pictures)::integer as pictures, count(*) as cutouts,
        round(avg(rise), 9) as effect, round(avg(pinned_rise), 9) as pinned_effect,
        greatest(
            -- Growth is judged against the pinned answers, which take out how the cut-outs differ.
            stddev_samp(if(accepted is null, rise, rise - pinned_rise)) / sqrt(count(*)),
            if(on_p_yes, 1e-6, 1.5 / sum(pictures))
        ) as standard_error,
        first(example order by rise desc, example) as example
    from per_cutout
    left join accepted_effects using (class, cue)
    group by class, cue, present, accepted, on_p_yes
)

select
    *,
    row_number() over () as audit_id,
    round(effect - coalesce(accepted, 0), 9) as estimate,
    2 * t_tail(estimate / standard_error, greatest(1, cutouts - 1)) as p
from per_pair;
