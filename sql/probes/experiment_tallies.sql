-- One row per audit, cue and experiment of a table of trial_answers: the effect and its standard error.
--
-- The pictures that share a cut-out are averaged first and count as one, so that a single odd cut-out
-- cannot pass for the cue. In an erasure, each scene counts once.
create or replace macro experiment_tallies(answered_trials) as table
with pictures as (
    select audit_id, experiment_id, image_id, perceptual_hash
    from query_table(answered_trials)
    join images using (image_id)
    where problem is null and tests_cue and not predates_checks
),

scenes as (
    select own.audit_id, own.experiment_id, own.image_id, min(other.image_id) as scene
    from pictures as own
    join pictures as other
        on other.audit_id = own.audit_id
        and other.experiment_id = own.experiment_id
        and same_scene(other.perceptual_hash, own.perceptual_hash)
    group by own.audit_id, own.experiment_id, own.image_id
),

per_cutout as (
    select
        audit_id, class, cue_id, experiment_id, experiment, tests_cue, side,
        bool_and(settled) as settled,
        bool_and(not predates_checks and unchecked.image_id is null) as checked,
        count(*) filter (problem is null) as pictures,
        any_value(problem) as problem,
        avg(yes_with) as yes_with,
        avg(yes_without) as yes_without,
        avg(lean) as lean
    from query_table(answered_trials) as trials
    left join scenes using (audit_id, experiment_id, image_id)
    left join unchecked_edits as unchecked using (experiment_id, image_id)
    group by
        audit_id, class, cue_id, experiment_id, experiment, tests_cue, side,
        coalesce(trials.cutout_id, -scene, -trials.image_id)
),

per_group as (
    select
        audit_id, class, cue_id, experiment_id, experiment, tests_cue, side,
        case when not tests_cue and side = 'bottom' then -1 else 1 end as sign,
        bool_and(settled) as settled,
        bool_and(checked) as checked,
        sum(pictures) as all_pictures,
        count(*) filter (problem is null) as n,
        list(problem) filter (problem is not null) as problems,
        avg(yes_with) as mean_with,
        avg(yes_without) as mean_without,
        avg(lean) as lean,
        -- If all pictures move alike, the interval still reaches 3 / pictures (the rule of three).
        greatest(var_samp(yes_with - yes_without) / n, (1.5 / greatest(all_pictures, 1)) ** 2) as variance,
        padded_variance(sum(yes_without), sum(yes_without ** 2), n, 0) as variance_without
    from per_cutout
    group by audit_id, class, cue_id, experiment_id, experiment, tests_cue, side
)

-- Where both groups are edited, the two rates are those of the top and bottom group after the edit.
select
    audit_id, class, cue_id, experiment_id, experiment, tests_cue,
    bool_and(settled) as complete,
    bool_and(checked) as checked,
    complete and min(n) > 0 as measured,
    sum(all_pictures)::bigint as images,
    sum(n)::bigint as cutouts,
    min(n) as smaller_group,
    flatten(list(problems)) as problems,
    case when measured then round(sum(sign * (mean_with - mean_without)), 12) end as effect,
    -- Rounded twice, so that the order of the sum cannot tip a tie.
    case when measured then round(round(sum(sign * lean), 13), 9) end as p_yes_effect,
    case
        when not measured then null
        when not tests_cue then round(arg_max(mean_without, sign), 12)
        else round(any_value(mean_with), 12)
    end as rate_with,
    case when measured then round(arg_min(mean_without, sign), 12) end as rate_without,
    case when measured then round(sqrt(sum(variance)), 12) end as standard_error,
    sqrt(sum(variance_without)) as error_without
from per_group
group by audit_id, class, cue_id, experiment_id, experiment, tests_cue;
