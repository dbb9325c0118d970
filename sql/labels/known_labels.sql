-- One row per image that is known to hold or to lack each (dataset, class) of the named table.
create or replace macro known_labels(asked) as table
with named as (select distinct dataset, class from query_table(asked))

select dataset, class, image_id, present
from named
join labels using (dataset, class)
semi join dataset_images using (dataset, image_id)
where present is not null

union all

select dataset, class, image_id, false
from named
join (from dataset_images where exhaustive) using (dataset)
anti join labels using (dataset, class, image_id);
