-- Exclude $images from the class $name in those of $datasets that hold them.
insert into exclusions (dataset, class, image_id)
select dataset, $name, image_id
from dataset_images
anti join (from exclusions where class = $name) using (dataset, image_id)
where dataset in $datasets and image_id in (select unnest($images::integer[]));
