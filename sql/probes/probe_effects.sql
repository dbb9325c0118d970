-- The rows of `probes`, for a table shaped like tested_cues.
create or replace macro probe_effects(tested) as table
with trials_answered as materialized (from trial_answers(tested)),

per_group as (
    select
        audit_id, class, cue_id, experiment, tests_cue, side,
        case when not tests_cue and side = 'bottom' then -1 else 1 end as sign,
        bool_and(settled) as settled,
        count(*) filter (problem is null) as n,
        list(problem) filter (problem is not null) as problems,
        avg(yes_with) as yes_with,
        avg(yes_without) as yes_without,
        avg(lean) as lean,
        padded_variance(sum(yes_with - yes_without), sum((yes_with - yes_without) ** 2), n, -1)
            as variance,
        padded_variance(sum(yes_without), sum(yes_without ** 2), n, 0) as variance_without
    from trials_answered
    group by audit_id, class, cue_id, experiment, tests_cue, side
),

-- Where both groups are edited, the two rates are those of the top and bottom group after the edit.
per_experiment as (
    select
        audit_id, class, cue_id, experiment, tests_cue,
        bool_and(settled) as complete,
        complete and min(n) > 0 as measured,
        sum(n)::bigint as images,
        min(n) as smaller_group,
        flatten(list(problems)) as problems,
        case when measured then round(sum(sign * (yes_with - yes_without)), 12) end as effect,
        -- Rounded twice, so that the order of the sum cannot tip a tie.
        case when measured then round(round(sum(sign * lean), 13), 9) end as p_yes_effect,
        case
            when not measured then null
            when not tests_cue then round(arg_max(yes_without, sign), 12)
            else round(any_value(yes_with), 12)
        end as rate_with,
        case when measured then round(arg_min(yes_without, sign), 12) end as rate_without,
        round(sqrt(sum(variance)), 12) as standard_error,
        sqrt(sum(variance_without)) as error_without
    from per_group
    group by audit_id, class, cue_id, experiment, tests_cue
)

select
    scopes.dataset, per_experiment.class, scopes.task, scopes.model, scopes.detector, cues.cue,
    experiment, images, rate_with, rate_without, effect,
    least(effect, interval_end(effect, smaller_group, standard_error, -z_95())) as ci_low,
    greatest(effect, interval_end(effect, smaller_group, standard_error, z_95())) as ci_high,
    case when measured and bool_and(complete) over (partition by audit_id, class) then flip_p end as p,
    p_yes_effect, standard_error,
    -- P(yes) can show a lean too slight to change an answer, which is no shortcut to act on.
    coalesce(tests_cue and is_significant(p) and effect >= 0.05, false) as confirms,
    case when not tests_cue then
        rate_with - rate_without >= effect
        and interval_end(rate_with - rate_without, smaller_group, error_without, -z_95()) > 0
    end as gap_stays,
    len(problems) as left_out,
    list_sort(list_distinct(problems)) as left_out_for,
    complete, scopes.negatives, scopes.prompt_set, per_experiment.audit_id
from per_experiment
join audit_scopes as scopes using (audit_id, class)
join cues using (cue_id)
left join sign_flip_p('trials_answered') using (audit_id, class, cue_id, experiment);
