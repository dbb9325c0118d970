-- One row per image whose label for a class the user has changed.
create or replace view relabelled_images as
select dataset, relabellings.class, listed.image, relabellings.present
from relabellings
join dataset_images as listed using (dataset, image_id);
