-- The $images, with their copies and near-duplicates. A model that has learned one has learned them all.
with given as (
    select distinct original_id, perceptual_hash
    from dataset_images
    join images using (image_id)
    where image_id in (select unnest($images::integer[]))
)

select image_id from dataset_images semi join given using (original_id)

union

select image_id from images semi join given on same_scene(images.perceptual_hash, given.perceptual_hash);
