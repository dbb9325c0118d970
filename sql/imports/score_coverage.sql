-- One row per dataset for which $detector has scores: how many images have some, and how many all.
with own as (
    select image_id, cue_id from detections where detector_id = $detector
),

per_image as (
    select image_id, count(*) as scores from own group by image_id
)

select
    dataset, cues,
    count(*) as images, count(scores) as scored, count(*) filter (scores = cues) as whole
from dataset_images
left join per_image using (image_id)
cross join (select count(distinct cue_id) as cues from own)
group by dataset, cues
having scored > 0
order by dataset;
