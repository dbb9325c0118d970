-- The boxes of $dataset that a cut-out of $cue may be made from, the most promising first, and whether
-- each has `passed` already. They are $among some images if those are given, and with a $class they do
-- not carry it. With a $witness, the verdicts of any other do not count.
with pictures as (
    select
        dataset, $class::varchar as class, $detector::integer as detector_id, cue_id, image_id,
        folder, image, content_hash, width, height
    from image_files
    join dataset_images using (dataset, image_id, image)
    cross join (select cue_id from cues where cue = $cue)
    where dataset = $dataset
        and coalesce(
            list_contains($among::integer[], image_id),
            image_id not in (select image_id from training_images)
        )
    -- Augmented copies of one photograph would count as several cut-outs.
    qualify 1 = row_number() over (partition by original_id order by content_hash)
),

known as (from shown_cues('pictures') where by_label is not false),

instances as (
    select
        image_id, unnest(object_boxes(cue_regions)) as box,
        unnest(json_extract(cue_regions, '$.instances[*]')) as instance
    from known
    where cue_regions is not null
),

-- The largest instance is the clearest, unless it is in pieces or cut off by the picture's edge.
labelled as (
    select
        image_id, box, instance::varchar as instance,
        json_keys(instance) <> ['box'] as has_mask,
        shared_area(box, box)
            / if(json_array_length(instance, '$.polygons') = 1 or not has_mask, 1, 8)
            / 4 ** len([edge for edge in box if edge not between 0.01 and 0.99]) as promise
    from instances
),

detected as (
    select image_id, [x0, y0, x1, y1] as box, null as instance, false as has_mask, score as promise
    from known
    join detections using (detector_id, image_id, cue_id)
    where cue_regions is null and x0 is not null
),

-- A box around nearly all of a picture holds a whole scene, and one around a speck holds nothing.
sized as (
    select known.*, found.* exclude (image_id)
    from (from labelled union all by name from detected) as found
    join known using (image_id)
    where shared_area(box, box) between 0.003 and 0.8
),

fair as (
    from free_of_class('sized') where $class is not null
    union all
    from sized where $class is null
),

counting as (
    select witness_id from witnesses where digest = coalesce($witness, digest)
)

select
    fair.dataset, fair.detector_id, fair.image_id, fair.folder, fair.image, fair.content_hash,
    fair.width, fair.height, fair.cue_regions, fair.cue_erasure, fair.instance, fair.has_mask,
    if(stored.mask is null, fair.box, [stored.x0, stored.y0, stored.x1, stored.y1]) as box,
    stored.mask,
    if(fair.instance is null and fair.witness_id in (from counting), looked.shows, null) as box_shows,
    fair.witness_name,
    if(stored.witness_id is null or stored.witness_id in (from counting), stored.shows, null) as passed
from fair
left join box_checks as looked using (detector_id, image_id, cue_id)
left join stored_cutouts as stored
    on (stored.dataset, stored.image_id, stored.cue_id) = (fair.dataset, fair.image_id, fair.cue_id)
    and stored.erasure is not distinct from fair.cue_erasure
where fair.image_id not in (
    select image_id from stored_cutouts where rejected and cue_id = fair.cue_id and image_id is not null
)
qualify 1 = row_number() over (partition by fair.image_id order by promise desc, fair.box)
order by fair.has_mask desc, fair.instance is null, promise desc, fair.content_hash
limit $most;
