-- One row per ranking in $rankings and cue: the share of the pool that $detector has scored for it.
-- For a class that has a list, only its own cues count.
with chosen as (
    from rankings where ranking_id in $rankings
),

listed as (
    select class, cue_id from class_cues where state = 'active'
),

candidates as (
    from listed
    union all
    select class, cue_id
    from (select distinct class from chosen anti join listed using (class))
    cross join cues
),

wanted as materialized (
    select ranking_id, class, image_id, cue_id
    from pool_images('chosen')
    join candidates using (class)
)

select ranking_id, wanted.class, cue, count(*) / any_value(sizes.pool_size) as share
from wanted
semi join (from detections where detector_id = $detector) using (image_id, cue_id)
join pool_sizes('chosen') as sizes using (ranking_id)
join cues using (cue_id)
group by ranking_id, wanted.class, cue;
