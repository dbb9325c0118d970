-- One row per picture that $detector must look at to find more of $cues in $dataset, with the cues that
-- it lacks. Only the first $most pictures, in the order of their hashes, are looked at. They are
-- $among some images if those are given.
with scanned as (
    from image_files
    join images using (image_id, content_hash, width, height)
    where dataset = $dataset and ($among::integer[] is null or image_id in (select unnest($among::integer[])))
    order by salt
    limit $most
)

select
    image_id, folder, image, content_hash, '' as alteration, null::varchar as recipe, width, height,
    list(cue order by cue) as texts
from scanned
cross join (select cue_id, cue from cues where cue in $cues::varchar[])
anti join (from detections where detector_id = $detector::integer) using (image_id, cue_id)
group by image_id, folder, image, content_hash, width, height
order by image_id
