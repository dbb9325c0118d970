-- One row per row of a table of supported_cues, with three checks of the cue's pictures:
-- how often its box is the object's, how often a judge saw it, and the gap without suspect labels.
create or replace macro picture_checks(supported) as table
with members as (
    select
        own.audit_id, own.class, own.dataset, own.cue,
        unnest(own.top_members || own.bottom_members) as member,
        unnest(range(2 * own.k)) < own.k as in_top
    from query_table(supported) as own
),

judge_checks as (
    select image_id, question, bool_or(answer = 'yes') as seen
    from readings
    where alteration = '' and answer <> 'unclear' and question like visibility_question('%')
    group by image_id, question
),

checked as (
    select
        members.audit_id, members.class, members.in_top, member.yes, judge_checks.seen,
        [found.x0, found.y0, found.x1, found.y1] as cue_box,
        -- Without a label, the object is wherever the detector would look for it.
        coalesce(object_boxes(labels.regions), [[named.x0, named.y0, named.x1, named.y1]]) as objects,
        -- Only labels of absence count. A label of presence is suspect because the object was
        -- missed, so dropping those pictures would remove any gap.
        not tasks.present and coalesce(own_scores.finds_it, false) as suspect
    from members
    join audit_scopes as scopes using (audit_id, class, dataset)
    join tasks using (task)
    join cues using (cue)
    left join own_names as own_name on own_name.class = members.class
    left join detections as found
        on found.detector_id = scopes.detector_id
        and found.image_id = member.image_id
        and found.cue_id = cues.cue_id
    left join detections as named
        on named.detector_id = scopes.detector_id
        and named.image_id = member.image_id
        and named.cue_id = own_name.cue_id
    left join labels
        on labels.dataset = members.dataset
        and labels.class = members.class
        and labels.image_id = member.image_id
    left join own_name_scores as own_scores
        on own_scores.class = members.class and own_scores.image_id = member.image_id
    left join judge_checks
        on judge_checks.image_id = member.image_id
        and judge_checks.question = visibility_question(members.cue)
)

select
    audit_id, class,
    avg(list_bool_or([same_box(cue_box, box) for box in objects])::integer) filter (in_top)
        as on_object,
    case when count(seen) filter (in_top) >= count(*) / 4
        then avg(seen::integer) filter (in_top)
    end as seen_by_judge,
    count(*) filter (suspect) as suspects,
    avg(yes) filter (in_top and not suspect) - avg(yes) filter (not in_top and not suspect)
        as difference_without_suspects
from checked
group by audit_id, class;
