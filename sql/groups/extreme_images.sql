-- One row per ranking and cue of a table shaped like tested_cues: the images with the highest
-- and the lowest scores, most extreme first. Judges that share a ranking share this work.
-- An adaptive audit takes them from the half of the pool that screening did not use.
create or replace macro extreme_images(tested) as table
with depths as (
    select
        ranking_id, class, detector_id, cue_id, cue_salt, adaptive,
        least(max(k), 999999) as depth  -- the most that arg_max returns
    from query_table(tested)
    group by ranking_id, class, detector_id, cue_id, cue_salt, adaptive
),

-- The left join fixes the join order, so that detections stream past two small hash tables.
-- No image_id is negative: that half of the filter only stops DuckDB from reordering the joins.
keyed as (
    select
        depths.ranking_id, depths.class, depths.cue_id, depths.adaptive, depths.depth,
        detections.image_id, pool.salt,
        case when not depths.adaptive or is_fresh(pool.salt)
            then sort_key(detections.score, pool.salt, depths.cue_salt)
        end as key
    from detections
    join depths on depths.detector_id = detections.detector_id and depths.cue_id = detections.cue_id
    left join pool_images(tested) as pool
        on pool.ranking_id = depths.ranking_id
        and pool.class = depths.class
        and pool.image_id = detections.image_id
    where pool.salt is not null or detections.image_id < 0
)

select
    ranking_id, class, cue_id, adaptive,
    count(salt) as scored,
    count(key) as eligible,
    arg_max(image_id, key, depth) as top,
    max(key, depth) as top_keys,
    arg_min(image_id, key, depth) as bottom,
    min(key, depth) as bottom_keys
from keyed
group by ranking_id, class, cue_id, adaptive;
