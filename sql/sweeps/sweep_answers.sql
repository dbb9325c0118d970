-- The rows of sweep_trials, each with the judge's answers with the cue and without it. `lean` is P(yes),
-- for which the answer stands in where the judge gives none.
--
-- In the screen, "without" is the mean of the background's other pictures. So whatever the background
-- holds cancels out.
create or replace macro sweep_answers(pairs) as table
with replies as not materialized (
    select
        judge_id, class, image_id, alteration, question, answer, p_yes,
        (answer = 'yes')::integer as yes,
        coalesce(p_yes, (answer = 'yes')::integer) as lean
    from readings
),

answered as (
    select
        trials.*,
        with_cue.yes as yes_with, with_cue.lean as lean_with,
        control.yes as yes_control, control.lean as lean_control,
        ln((with_cue.lean + 0.005) / (1.005 - with_cue.lean)) as odds_with,
        with_cue.p_yes is not null as has_p_yes,
        'unclear' in (with_cue.answer, coalesce(control.answer, '')) as is_unclear
    from sweep_trials(pairs) as trials
    left join replies as with_cue
        on with_cue.judge_id = trials.judge_id
        and with_cue.class = trials.class
        and with_cue.question = trials.question
        and with_cue.image_id = trials.image_id
        and with_cue.alteration = trials.with_alteration
    left join replies as control
        on control.judge_id = trials.judge_id
        and control.class = trials.class
        and control.question = trials.question
        and control.image_id = trials.image_id
        and control.alteration = trials.without_alteration
)

select
    *,
    case stage
        when 'screen' then count(yes_with) over background = count(*) over background
        else not is_asked or yes_with + yes_control is not null
    end as settled,
    case stage when 'screen' then avg(yes_with) over others else yes_control end as yes_without,
    case stage when 'screen' then avg(lean_with) over others else lean_control end as lean_without,
    odds_with - avg(odds_with) over others as rise_in_odds
from answered
window
    background as (partition by judge_id, dataset, class, stage, image_id),
    others as (
        partition by judge_id, dataset, class, stage, image_id
        order by with_alteration
        range between unbounded preceding and unbounded following exclude group
    );
