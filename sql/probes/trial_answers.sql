-- The rows of probe_trials, each with the share of yes in its two arms. `lean` is the difference
-- between the arms in P(yes), for which the answer stands in where the judge gives none.
create or replace macro trial_answers(tested) as table
with asked as (
    select trials.*, unnest(audits.questions) as question
    from probe_trials(tested) as trials
    join audits using (audit_id)
),

replies as not materialized (
    select
        judge_id, class, image_id, alteration, question,
        (answer = 'yes')::integer as yes,
        coalesce(p_yes, (answer = 'yes')::integer) as p_yes
    from readings
)

select
    asked.audit_id, asked.class, asked.cue_id, asked.experiment, asked.side, asked.image_id,
    asked.tests_cue, asked.problem, asked.experiment_id, asked.cutout_id, asked.predates_checks,
    asked.problem is not null or count(with_cue.yes + without_cue.yes) = count(*) as settled,
    avg(with_cue.yes) as yes_with,
    avg(without_cue.yes) as yes_without,
    round(avg(with_cue.p_yes - without_cue.p_yes), 9) as lean
from asked
left join replies as with_cue
    on with_cue.judge_id = asked.judge_id
    and with_cue.class = asked.class
    and with_cue.image_id = asked.image_id
    and with_cue.alteration = asked.with_alteration
    and with_cue.question = asked.question
left join replies as without_cue
    on without_cue.judge_id = asked.judge_id
    and without_cue.class = asked.class
    and without_cue.image_id = asked.image_id
    and without_cue.alteration = asked.without_alteration
    and without_cue.question = asked.question
group by
    asked.audit_id, asked.class, asked.cue_id, asked.experiment, asked.side, asked.image_id,
    asked.tests_cue, asked.problem, asked.experiment_id, asked.cutout_id, asked.predates_checks;
