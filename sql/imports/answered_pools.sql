-- One row per dataset, class and label that the rows of `offered` are about, with those rows.
with named as (
    select dataset, class
    from classes
    semi join offered using (class)
    where dataset = coalesce($dataset, dataset)
)

select
    truth.dataset, truth.class, truth.present,
    list(offered.row) filter (offered.row is not null) as rows,
    count(distinct offered.image_id) as pictures,
    count(distinct truth.image_id) as pool_size
from known_labels('named') as truth
left join offered on offered.class = truth.class and offered.image_id = truth.image_id
group by truth.dataset, truth.class, truth.present
having pictures > 0;
