-- One row per image that no training set may hold. A test or validation split is held back whole, unless
-- it is among $splits. Of any other dataset that was audited or swept, half is, chosen by hash.
with examined as (select dataset from rankings union select dataset from sweeps),

-- A file that is in several splits is listed under `train`.
placed as (
    select image_id, split from dataset_images
    union all
    select image_id, regexp_extract(lower(path), '(?:^|/)(val|test)[^/]*/', 1)
    from (select image_id, unnest(list_append(other_paths, image)) as path from dataset_images
          where len(other_paths) > 0)
)

select image_id from placed where split in ('val', 'test') and split not in $splits::varchar[]

union

select image_id
from dataset_images
join images using (image_id)
semi join examined using (dataset)
where is_fresh(salt) or image in (select unnest(donors) from edits)

union

select unnest([image_id, control_image_id]) from sweep_pastes

union

select image_id from stored_cutouts semi join query_table($kept_cutouts) using (cutout_id)

union

select image_id from remedy_checks

union

select image_id from pinned_images;
