-- One row per member of a top or bottom K, for a table shaped like tested_cues, with how often
-- the judge said yes. The counts are null until every prompt about the image is answered.
create or replace macro member_answers(tested) as table
with asked as (
    select audit_id, class, judge_id, unnest(audits.questions) as question
    from (select distinct audit_id, class from query_table(tested)) as chosen
    join audits using (audit_id)
),

counts as (
    select
        asked.audit_id, asked.class, readings.image_id, readings.alteration,
        count(*) as answered,
        count(*) filter (readings.answer = 'yes') as yes,
        count(*) filter (readings.answer = 'unclear') as unclear
    from readings
    join asked using (judge_id, class, question)
    group by asked.audit_id, asked.class, readings.image_id, readings.alteration
)

select
    members.audit_id, members.class, members.cue_id, members.removed, members.prompts,
    members.pool_size, members.k, members.side, members.rank, members.image_id, members.score,
    members.erased_by, members.area, images.salt, images.perceptual_hash,
    case when counts.answered = members.prompts then counts.yes end as yes,
    case when counts.answered = members.prompts then counts.unclear end as unclear
from group_members(tested) as members
left join counts using (audit_id, class, image_id, alteration)
left join images on images.image_id = members.image_id;
