-- One row per picture that the experiments on the pairs in $audits and $cues showed to the judge:
-- the arm with the cue, or the one without.
with tested as (
    from tested_cues
    semi join (select unnest($audits::integer[]) as audit_id, unnest($cues::varchar[]) as cue)
        using (audit_id, cue)
),

arms as materialized (from probe_arms('tested') where edited)

select
    audit_id, cue, experiment, content_hash, arm, recipe,
    list((question, response, answer, p_yes) order by question) as replies
from arms
join judgments using (judge_id, class, image_id, alteration, question)
join cues using (cue_id)
join images using (image_id)
left join recipes_of('arms') as altered using (dataset, image_id, alteration)
group by audit_id, cue, experiment, content_hash, arm, recipe;
