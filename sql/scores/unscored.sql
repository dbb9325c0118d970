-- One row per image of the given rankings that lacks a score, with the cues that it lacks.
-- With $every_image, the other images of the pools too. No cue_id is above $last_cue.
--
-- There can be a hundred million pairs of image and cue, too many for a row each. So an image's
-- scored cues are one bit string, and its wanted cues are a list that is built row by row.
with chosen as (
    from rankings where ranking_id in $rankings
),

-- The class's own name is scored too, to find labels that look wrong.
queries as (
    select ranking_id, cue_id from wanted_cues
    union
    select wanted.ranking_id, own_names.cue_id
    from wanted_cues as wanted
    join own_names using (class)
    where own_names.cue_id is not null
),

numbered as (
    select ranking_id, list(cue_id) as cue_ids, row_number() over (order by ranking_id) as place
    from queries
    group by ranking_id
),

lookup as (
    select
        (select list(cue_ids order by place) from numbered) as cues_by_place,
        list(cues.cue order by ids.cue_id) as text_by_id
    from range(1, $last_cue + 1) as ids(cue_id)
    left join cues using (cue_id)
),

pooled as (
    select image_id, min(dataset) as dataset, list(place) filter (place is not null) as places
    from pool_images('chosen')
    left join numbered using (ranking_id)
    group by image_id
),

known as (
    select image_id, bitstring_agg(cue_id, 0, $last_cue) as scored
    from detections
    where detector_id = $detector
    group by image_id
),

described as materialized (
    select image_id, folder, image, content_hash, width, height, places, scored
    from pooled
    join image_files using (dataset, image_id)
    left join known using (image_id)
),

-- Unnesting a one-element list stops DuckDB from computing `texts` again for the filter below.
lacking as (
    select
        image_id, folder, image, content_hash, width, height,
        unnest([list_select(lookup.text_by_id, list_distinct([
            cue_id for cue_id in flatten(list_select(lookup.cues_by_place, places))
            if get_bit(scored, cue_id) is distinct from 1
        ]))]) as texts
    from described
    cross join lookup
)

select
    image_id, folder, image, content_hash, '' as alteration, null::varchar as recipe,
    width, height, coalesce(texts, []) as texts
from lacking
where $every_image or len(texts) > 0
