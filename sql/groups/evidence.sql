-- One row per group member of each pair in $audits and $cues, with its file, boxes and replies.
with wanted as (
    select unnest($audits::integer[]) as audit_id, unnest($cues::varchar[]) as cue
),

-- without_trained needs all of an audit's cues, because it shrinks every group to the smallest.
tested as (
    from tested_cues
    semi join wanted using (audit_id)
    where (audit_id, cue) in (from wanted) or judge_id in (select judge_id from trained_on)
),

everyone as (from group_members('tested')),

members as materialized (
    select
        members.audit_id, members.cue_id, members.side, members.rank, members.image_id,
        members.score, members.alteration, members.area, scopes.dataset, scopes.class, scopes.task,
        scopes.detector_id, scopes.judge_id, scopes.questions
    from without_trained('everyone') as members
    join audit_scopes as scopes using (audit_id)
    join cues using (cue_id)
    semi join wanted using (audit_id, cue)
    where members.image_id is not null
),

replies as (
    select
        audit_id, cue_id, image_id,
        list((question, response, answer, p_yes) order by question) as replies
    from (select *, unnest(questions) as question from members)
    join judgments using (judge_id, class, image_id, alteration, question)
    group by audit_id, cue_id, image_id
)

select
    members.audit_id, cues.cue, tasks.present and not tasks.blacks_out as shows_object,
    members.side, members.rank, members.score, members.shows as shows_cue,
    datasets.folder, listed.image, listed.url, images.content_hash,
    if(found.x0 is null, null, [found.x0, found.y0, found.x1, found.y1]) as box,
    altered.recipe, members.area, coalesce(object_boxes(labels.regions), []) as objects,
    coalesce(replies.replies, []) as replies
from shown_cues('members') as members
join cues using (cue_id)
join tasks using (task)
join datasets using (dataset)
join dataset_images as listed using (dataset, image_id)
join images using (image_id)
join detections as found using (detector_id, image_id, cue_id)
left join labels using (dataset, class, image_id)
left join recipes_of('members') as altered using (dataset, image_id, alteration)
left join replies using (audit_id, cue_id, image_id);
