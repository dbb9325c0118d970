-- One row for $dataset, if it is there: how many of its images `new_records` does not hold.
select
    source,
    count(*) as images,
    count(*) filter (image_id not in (select image_id from new_records)) as dropped
from datasets
join dataset_images using (dataset)
where dataset = $dataset
group by source;
