-- One row per image that is excluded from the pools of a class.
create or replace view excluded_images as
select dataset, exclusions.class, listed.image
from exclusions
join dataset_images as listed using (dataset, image_id);
