-- Up to $most images of $dataset that may go into a training set: those of $splits, if any are named,
-- that are neither $held_back nor a copy or near-duplicate of one that is.
with held as (
    select distinct original_id, perceptual_hash
    from query_table($held_back)
    join dataset_images using (image_id)
    join images using (image_id)
),

offered as (
    select image_id, perceptual_hash
    from dataset_images
    join images using (image_id)
    anti join held using (original_id)
    where dataset = $dataset and problem is null and image_id = original_id
        and (len($splits::varchar[]) = 0 or split in $splits::varchar[])
    order by salt, image_id
    limit $most
)

select image_id
from offered
anti join held on same_scene(offered.perceptual_hash, held.perceptual_hash)
order by image_id;
