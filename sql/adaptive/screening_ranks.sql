-- One row per cue of $audits and picture in the screening half of its pool: how high the cue ranks it.
with tested as (from tested_cues where audit_id in $audits and not removed),

placed as (
    select
        audit_id, cue_id, cue_salt, pool.image_id, pool.alteration, pool.salt, tested.k,
        row_number() over (own order by sort_key(score, pool.salt, cue_salt) desc) as place,
        count(*) over own as pictures
    from tested
    join pool_images('tested') as pool using (ranking_id, class)
    join detections using (detector_id, image_id, cue_id)
    where not is_fresh(pool.salt)
    window own as (partition by audit_id, cue_id)
)

select
    audit_id, cue_id, cue_salt, image_id, alteration, salt,
    1 - place / pictures as height,
    -- The top 5%, but at most 2.5 K pictures.
    (place <= least(pictures / 20, 2.5 * k))::integer as is_top
from placed
