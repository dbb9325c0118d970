-- The rows of `ranking_progress` for a table shaped like rankings.
create or replace macro score_counts(chosen) as table
with needed as (
    select ranking_id, class, count(*) as cues from wanted_cues group by ranking_id, class
),

scored as (
    select wanted.ranking_id, wanted.class, count(pool.image_id) as scores
    from detections
    join (from wanted_cues semi join query_table(chosen) using (ranking_id)) as wanted
        using (detector_id, cue_id)
    left join pool_images(chosen) as pool using (ranking_id, class, image_id)
    group by wanted.ranking_id, wanted.class
)

select
    ranked.dataset, ranked.class, ranked.task, ranked.negatives, detectors.name as detector,
    coalesce(sizes.pool_size, 0) as pool_size,
    coalesce(needed.cues, 0) as cues_wanted,
    coalesce(sizes.pool_size * needed.cues, 0) as scores_wanted,
    coalesce(scored.scores, 0) as scores_done,
    ranked.ranking_id, ranked.detector_id
from query_table(chosen) as ranked
join detectors using (detector_id)
semi join classes using (dataset, class)
left join pool_sizes(chosen) as sizes using (ranking_id, class)
left join needed using (ranking_id, class)
left join scored using (ranking_id, class);
