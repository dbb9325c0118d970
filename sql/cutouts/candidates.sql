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
        and if(
            $among::integer[] is not null,
            image_id in (select unnest($among::integer[])),
            image_id not in (select image_id from training_images)
        )
    -- Augmented copies of one photograph would count as several cut-outs.
    qualify 1 = row_number() over (partition by original_id order by content_hash)
),

known as (from shown_cues('pictures') where by_label is not false and not is_rejected),

instances as (
    select
        image_id, unnest(object_boxes(cue_regions)) as box,
        unnest(json_extract(cue_regions, '$.instances[*]')) as instance
    from known
    where cue_regions is not null
),

-- A thing that is in pieces, or cut off by the picture's edge, may be a mere scrap. Run lengths do not
-- tell of pieces, and are how COCO labels a crowd.
labelled as (
    select
        image_id, box, instance::varchar as instance,
        json_keys(instance) <> ['box'] as has_mask,
        coalesce(json_array_length(instance, '$.polygons'), 1) <= 1
            and 'runs' not in json_keys(instance)
            and list_min(box) >= 0.01 and list_max(box) <= 0.99 as is_whole,
        shared_area(box, box) as promise
    from instances
),

-- Under 48 pixels a side, a thing is seldom recognised, and blurs when it is pasted.
detected as (
    select
        image_id, [x0, y0, x1, y1] as box, null as instance, false as has_mask, false as is_whole,
        if(shared_area(box, box) * width * height < 48 * 48, score / 3, score) as promise
    from known
    join detections using (detector_id, image_id, cue_id)
    where cue_regions is null and x0 is not null
),

-- A picture that was cut from before keeps that cut-out.
placed as (
    select
        known.*, found.instance, found.has_mask, found.is_whole, found.promise, stored.mask,
        if(stored.mask is null, found.box, [stored.x0, stored.y0, stored.x1, stored.y1]) as box,
        stored.witness_id as cut_by, stored.shows as cut_shows
    from (from labelled union all by name from detected) as found
    join known using (image_id)
    left join stored_cutouts as stored
        on (stored.dataset, stored.image_id, stored.cue_id) = (known.dataset, known.image_id, known.cue_id)
        and stored.erasure is not distinct from known.cue_erasure
    -- A box around nearly all of a picture holds a whole scene, and one around a speck holds nothing.
    where shared_area(found.box, found.box) between 0.003 and 0.8
),

fair as (
    from free_of_class('placed') where $class is not null
    union all
    from placed where $class is null
),

ranked as (
    select
        *,
        row_number() over (
            order by has_mask desc, is_whole desc, instance is null, promise desc, content_hash
        ) as place
    from (
        from fair
        qualify 1 = row_number() over (partition by image_id order by is_whole desc, promise desc, box)
    )
    join (select image_id, perceptual_hash from images) using (image_id)
    qualify place <= 25 * $most
),

counting as (
    select witness_id from witnesses where digest = coalesce($witness, digest)
)

select
    ranked.dataset, ranked.detector_id, ranked.image_id, folder, image, content_hash, width, height,
    cue_regions, cue_erasure, instance, has_mask, is_whole, box, mask, ranked.witness_name,
    if(instance is null and ranked.witness_id in (from counting), looked.shows, null) as box_shows,
    if(cut_by is null or cut_by in (from counting), cut_shows, null) as passed
from ranked
left join box_checks as looked using (detector_id, image_id, cue_id)
-- The frames of a video score alike, and all hold the same thing.
where not exists (
    from ranked as better
    where better.place < ranked.place and same_scene(better.perceptual_hash, ranked.perceptual_hash)
)
order by place
limit $most;
