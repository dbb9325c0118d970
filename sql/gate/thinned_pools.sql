-- One row per pool of $chosen_audits that has lost over a tenth of its images. A file that `ingest`
-- skipped has no labels, so each pool of its dataset bears its share.
with labelled as (
    select
        pools.dataset, pools.class, pools.task,
        count(*) as images,
        count(listed.problem) as unreadable,
        count(exclusions.image_id) filter (listed.problem is null) as excluded
    from (select distinct dataset, class, task from query_table($chosen_audits)) as pools
    join tasks using (task)
    join known_labels($chosen_audits) as truth using (dataset, class, present)
    join dataset_images as listed using (dataset, image_id)
    left join exclusions using (dataset, class, image_id)
    group by pools.dataset, pools.class, pools.task
),

ingested as (
    select
        dataset,
        count(*) / (count(*) + (select count(*) from skipped_files where dataset = listed.dataset))
            as share
    from dataset_images as listed
    group by dataset
)

select
    dataset, class, task, excluded,
    round(labelled.images / ingested.share)::bigint as listed,
    listed - labelled.images + unreadable as missing
from labelled
join ingested using (dataset)
where missing + excluded > 0.1 * listed
order by dataset, task, class;
