-- Set the class $name to $present in $images of $datasets, or with null undo that. Count the changes.
create or replace temp table corrected as
select dataset, $name as class, image_id
from dataset_images
left join (from corrections where class = $name) using (dataset, image_id)
where dataset in $datasets
    and image_id in (select unnest($images::integer[]))
    and present is distinct from $present::boolean;

delete from corrections where (dataset, class, image_id) in (from corrected);

insert into corrections (dataset, class, image_id, present)
select dataset, class, image_id, $present::boolean from corrected where $present::boolean is not null;

select count(*) from corrected;
