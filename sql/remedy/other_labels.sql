-- For each of $images in $dataset, a class that it plainly holds and one that it lacks, not among $classes.
with others as (
    select dataset, class from classes where dataset = $dataset and class not in $classes
)

select image_id, class, present
from training_labels('others')
anti join exclusions using (dataset, class, image_id)
where image_id in $images::integer[] and not is_doubted and (is_large or not present)
qualify 1 = row_number() over (partition by image_id, present order by md5(class || image_id))
order by md5(class || image_id);
