-- One row per correction that differs from the dataset's own label.
create or replace view relabellings as
select corrections.dataset, corrections.class, corrections.image_id, corrections.present
from corrections
join dataset_images as listed using (dataset, image_id)
semi join classes using (dataset, class)
left join stated_labels as stated using (dataset, class, image_id)
where corrections.present is distinct from
    case when stated.image_id is null and listed.exhaustive then false else stated.present end;
