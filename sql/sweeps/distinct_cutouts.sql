-- The numbers of the user's cut-outs and those of $dataset that are checked. Of those from one scene,
-- only the first is kept.
with passed as (
    select stored.cutout_id, stored.cue_id, source.perceptual_hash
    from stored_cutouts as stored
    left join images as source on source.content_hash = coalesce(stored.cut_from, stored.content_hash)
    where coalesce(stored.dataset, $dataset) = $dataset
        and stored.cutout_id in (select cutout_id from cutouts where checked_by is not null)
)

select cutout_id
from passed
anti join passed as earlier
    on earlier.cue_id = passed.cue_id
    and earlier.cutout_id < passed.cutout_id
    and same_scene(earlier.perceptual_hash, passed.perceptual_hash);
