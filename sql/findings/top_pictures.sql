-- One row per picture in the top group of each cue that could be a finding, for a table of
-- answer_statistics: its `rank`, and whether it `shows` the cue.
create or replace macro top_pictures(statistics) as table
with leading_members as (
    select audit_id, class, cue, unnest(top_members) as member
    from query_table(statistics)
    where finished and is_candidate
),

ranked_members as (
    select
        own.audit_id, own.class, own.cue, rankings.dataset, rankings.detector_id, cues.cue_id,
        found.image_id, member.yes as yes, member.area as area,
        case when found.x0 is not null then [found.x0, found.y0, found.x1, found.y1] end as box,
        row_number() over (
            partition by own.audit_id, own.class, own.cue order by found.score desc, found.image_id
        ) as rank
    from leading_members as own
    join audits on audits.audit_id = own.audit_id
    join rankings on rankings.ranking_id = audits.ranking_id
    join cues on cues.cue = own.cue
    join detections as found
        on found.detector_id = rankings.detector_id
        and found.cue_id = cues.cue_id
        and found.image_id = member.image_id
)

-- A detector that gives boxes and has none for this picture has not found the cue in it.
select * replace (
    coalesce(
        shows,
        case when box is null and count(box) over (partition by audit_id, class, cue) > 0 then false end
    ) as shows
)
from shown_cues('ranked_members');
