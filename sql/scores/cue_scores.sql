-- One row per scored image of a dataset, class, cue of that class and detector.
create or replace view cue_scores as
with pooled as (
    select pool.dataset, pool.class, rankings.detector_id, pool.image_id
    from pool_images('rankings') as pool
    join rankings using (ranking_id, class)

    union

    -- Imported scores are not tied to a pool, so every image of the dataset is listed.
    select classes.dataset, classes.class, detectors.detector_id, dataset_images.image_id
    from classes
    join dataset_images using (dataset)
    join detectors on detectors.revision = 'imported'
)

select
    pooled.dataset, pooled.class, cues.cue, detectors.name as detector, listed.image,
    detections.score, detections.x0, detections.y0, detections.x1, detections.y1
from pooled
join class_cues using (class)
join cues using (cue_id)
join detections using (detector_id, image_id, cue_id)
join detectors using (detector_id)
join dataset_images as listed using (dataset, image_id)
where class_cues.state = 'active';
