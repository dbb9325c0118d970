-- One row per picture that the experiments on the pairs in $audits and $cues showed to the judge:
-- the arm with the cue, or the one without.
with tested as (
    from tested_cues
    semi join (select unnest($audits::integer[]) as audit_id, unnest($cues::varchar[]) as cue)
        using (audit_id, cue)
),

arms as materialized (
    select
        audit_id, cue_id, experiment, image_id,
        unnest(['with', 'without']) as arm,
        unnest([with_alteration, without_alteration]) as alteration
    from probe_trials('tested')
    where drafted and problem is null
),

asked as (
    select arms.*, audits.judge_id, unnest(audits.questions) as question
    from arms
    join audits using (audit_id)
)

select
    audit_id, cue, experiment, content_hash, arm, recipe,
    list((question, response, answer, p_yes) order by question) as replies
from asked
join judgments using (judge_id, image_id, alteration, question)
join cues using (cue_id)
join images using (image_id)
left join recipes('arms') as altered using (image_id, alteration)
group by audit_id, cue, experiment, content_hash, arm, recipe;
