-- The rows of `probes`, for a table shaped like tested_cues.
--
-- An experiment confirms its cue if its interval lies above zero, on eight or more checked cut-outs,
-- and no other experiment on the cue points the other way. An effect under 5 points counts as none.
create or replace macro probe_effects(tested) as table
with trials_answered as (from trial_answers(tested)),

looks as (
    select audit_id, experiment_id, list(images) as sizes
    from probe_looks
    group by audit_id, experiment_id
),

-- Each further cue, and each further look at more pictures, is another chance for luck. So it widens
-- the interval. Luck lifts a 95% interval above zero 2.5% of the time, which pays for two experiments.
weighed as (
    select
        tallied.*,
        tests_cue and cutouts >= fewest_examples() as can_decide,
        1 + coalesce(len([size for size in looks.sizes if size < images]), 0) as look,
        look_penalty(look)
            * greatest(1, count(distinct case when can_decide then cue_id end) over whole_audit)
            as chances,
        greatest(1, smaller_group - 1) as freedom,
        bool_and(complete) over whole_audit as all_complete
    from experiment_tallies('trials_answered') as tallied
    left join looks using (audit_id, experiment_id)
    window whole_audit as (partition by audit_id, class)
),

bounded as (
    select
        *,
        t_exceeded(0.025 / chances, freedom) * standard_error as margin,
        case when measured then greatest(-1, round(effect - margin, 9)) end as ci_low,
        case when measured then least(1, round(effect + margin, 9)) end as ci_high,
        coalesce(can_decide and effect <= -0.05, false) as points_other_way
    from weighed
)

select
    scopes.dataset, bounded.class, scopes.task, scopes.model, scopes.detector, cues.cue,
    experiment, images, rate_with, rate_without, effect,
    least(ci_low, effect) as ci_low, greatest(ci_high, effect) as ci_high,
    case when measured and all_complete
        then least(1, 2 * chances * t_tail(effect / standard_error, freedom))
    end as p,
    p_yes_effect, standard_error,
    coalesce(
        can_decide and all_complete and points(ci_low) > 0 and effect >= 0.05
            and bool_and(checked and not points_other_way) over (partition by audit_id, class, cue_id),
        false
    ) as confirms,
    case when not tests_cue then
        rate_with - rate_without >= effect
        and interval_end(rate_with - rate_without, smaller_group, error_without, -z_95()) > 0
    end as gap_stays,
    len(problems) as left_out,
    list_sort(list_distinct(problems)) as left_out_for,
    complete, scopes.negatives, scopes.prompt_set, bounded.audit_id,
    cutouts, checked, points_other_way, look, experiment_id
from bounded
join audit_scopes as scopes using (audit_id, class)
join cues using (cue_id);
