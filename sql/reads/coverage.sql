-- One row per ranking in $rankings and cue that $detector has scored in its pool: for what share.
with chosen as (
    from rankings where ranking_id in $rankings
)

select pool.ranking_id, pool.class, cues.cue, count(*) / any_value(sizes.pool_size) as share
from pool_images('chosen') as pool
join pool_sizes('chosen') as sizes using (ranking_id)
join detections using (image_id)
join cues using (cue_id)
where detections.detector_id = $detector
group by pool.ranking_id, pool.class, cues.cue;
