-- One row per class in $classes and sampled picture: at most $most_present that hold the class, and
-- $most_others that do not. All classes sample in one order, so that they share pictures.
-- If under $min_pool are known to lack the class, pictures with no label for it are used too.
with named as (
    select dataset, class from classes where class in $classes and dataset = coalesce($dataset, dataset)
),

usable as (
    select named.class, files.*, images.salt, truth.present
    from named
    join image_files as files using (dataset)
    join dataset_images as listed using (dataset, image_id)
    join images using (image_id)
    left join known_labels('named') as truth using (dataset, class, image_id)
    anti join exclusions using (dataset, class, image_id)
    qualify 1 = row_number() over (
        partition by named.class, listed.original_id order by images.salt, named.dataset
    )
),

comparable as (
    from usable
    qualify present is not null or count(*) filter (not present) over (partition by class) < $min_pool
),

sampled as (
    from comparable
    qualify row_number() over (partition by class, present is true order by salt)
        <= case when present then $most_present else $most_others end
)

select
    class, sampled.present, image_id, folder, image, content_hash, width, height,
    object_boxes(labels.regions) as boxes
from sampled
left join labels using (dataset, class, image_id)
order by class, salt;
