-- One row per image of the given rankings that lacks a score, with the cues that it lacks.
with chosen as (
    from rankings where ranking_id in $rankings
),

-- The class's own name is scored too, to find labels that look wrong.
queries as (
    select ranking_id, cue_id from wanted_cues
    union
    select wanted.ranking_id, cues.cue_id
    from wanted_cues as wanted
    join cues on cues.cue = wanted.class
),

pool as materialized (
    select ranking_id, dataset, image_id from pools_of('chosen')
),

lacking as (
    select distinct pool.image_id, queries.cue_id
    from pool
    join queries using (ranking_id)
    anti join (from detections where detector_id = $detector) as known using (image_id, cue_id)
),

per_image as (
    select image_id, list(cue_id) as cue_ids from lacking group by image_id
),

-- Texts are looked up last, as millions of them would not fit in memory.
spellings as (
    select list(cues.cue order by ids.cue_id) as by_id
    from range(1, (select max(cue_id) + 1 from cues)) as ids(cue_id)
    left join cues using (cue_id)
)

select
    image_id, files.folder, files.image, files.content_hash, '' as alteration,
    null::varchar as regions, files.width, files.height,
    list_select(spellings.by_id, list_sort(per_image.cue_ids)) as texts
from per_image
join (select image_id, min(dataset) as dataset from pool group by image_id) using (image_id)
join image_files as files using (dataset, image_id)
cross join spellings
