-- One row per finding in $leanings, as a test for gate_outcomes. The `estimate` is the effect, less
-- whatever has been accepted of it. As in a sweep, pictures that share a cut-out are one unit.
with arms as (
    select *, part in ('with cue', 'top group') as has_cue, part like '% cue' as is_edited
    from query_table($leanings)
    where part not in ('screen', 'unedited')
),

per_unit as (
    select
        class, cue, present, is_edited, on_p_yes, count(distinct scene) filter (has_cue) as pictures,
        avg(lean) filter (has_cue) - avg(lean) filter (not has_cue) as rise,
        avg(pinned_lean) filter (has_cue) - avg(pinned_lean) filter (not has_cue) as pinned_rise,
        avg(stated_lean) filter (has_cue) - avg(stated_lean) filter (not has_cue) as stated_rise,
        min(id) filter (has_cue) as example
    from arms
    group by class, cue, present, is_edited, on_p_yes, unit
),

per_pair as (
    select
        class, cue, present, is_edited, sum(pictures)::integer as pictures, count(*) as units,
        round(avg(rise), 9) as effect, round(avg(pinned_rise), 9) as pinned_effect,
        -- What is accepted is that of the pair's strongest test. Its others may grow by as much.
        pinned_effect + accepted - max(avg(stated_rise)) over (partition by class, cue) as allowed,
        greatest(
            -- Growth is judged against the pinned answers, which take out how the cut-outs differ.
            stddev_samp(if(accepted is null, rise, rise - pinned_rise)) / sqrt(count(*)),
            if(on_p_yes, 1e-6, 1.5 / sum(pictures))
        ) as standard_error,
        first(example order by rise desc, example) as example
    from per_unit
    left join accepted_effects using (class, cue)
    group by class, cue, present, is_edited, accepted, on_p_yes
)

select
    *,
    row_number() over () as audit_id,
    round(effect - greatest(0, allowed), 9) as estimate,
    2 * t_tail(estimate / standard_error, greatest(1, units - 1)) as p
from per_pair;
