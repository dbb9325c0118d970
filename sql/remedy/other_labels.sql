-- For each of $images in $dataset, a class that it holds and one that it lacks, not among $classes.
with others as (
    select dataset, class from classes where dataset = $dataset and class not in $classes
)

select image_id, class, present
from known_labels('others')
join dataset_images using (dataset, image_id)
anti join exclusions using (dataset, class, image_id)
anti join suspect_labels using (dataset, class, image)
where image_id in $images::integer[]
qualify 1 = row_number() over (partition by image_id, present order by md5(class || image_id))
order by md5(class || image_id);
