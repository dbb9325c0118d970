-- One row for $dataset, or for every dataset if it is null: what it holds.
with pictures as (
    select
        dataset,
        count(*) as images,
        sum(len(other_paths)) as duplicates,
        count(*) - count(distinct original_id) as copies,
        count_if(exhaustive) as exhaustive,
        coalesce(histogram(split), map {}) as splits
    from dataset_images
    group by dataset
),

stated as (
    select
        dataset,
        count(*) filter (labels.present) as present,
        count(*) filter (not labels.present) as absent,
        count(*) filter (labels.present is null) as contradictory,
        count(*) filter (listed.exhaustive) as on_exhaustive
    from labels
    join dataset_images as listed using (dataset, image_id)
    group by dataset
),

named as (
    select datasets.dataset, count(classes.class) as classes
    from datasets
    left join classes using (dataset)
    group by datasets.dataset
)

select
    dataset, datasets.format, pictures.images, named.classes,
    coalesce(stated.present, 0) as present,
    pictures.exhaustive * named.classes + coalesce(stated.absent - stated.on_exhaustive, 0) as absent,
    coalesce(stated.contradictory, 0) as contradictory,
    pictures.duplicates, pictures.copies, pictures.splits
from datasets
join pictures using (dataset)
join named using (dataset)
left join stated using (dataset)
where dataset = coalesce($dataset, dataset)
order by dataset;
