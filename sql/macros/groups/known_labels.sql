-- One row per image that is known to hold or to lack each (dataset, class) of the named table.
create or replace macro known_labels(asked) as table
select
    named.dataset, named.class, listed.image_id,
    case when labels.image_id is null then false else labels.present end as present
from (select distinct dataset, class from query_table(asked)) as named
join dataset_images as listed using (dataset)
left join labels using (dataset, class, image_id)
where labels.present is not null or (labels.image_id is null and listed.exhaustive);
