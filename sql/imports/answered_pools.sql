-- One row per dataset, class and label that the rows of `offered` are about, with those rows.
with named as (
    select dataset, class
    from classes
    semi join offered using (class)
    where dataset = coalesce($dataset, dataset)
)

select truth.dataset, truth.class, truth.present, list(offered.row) as rows
from known_labels('named') as truth
join offered using (class, image_id)
group by truth.dataset, truth.class, truth.present;
