-- Undo the exclusion of $images from the class $name in $datasets.
delete from exclusions
where class = $name and dataset in $datasets and image_id in (select unnest($images::integer[]));
