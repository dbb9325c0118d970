-- The rows of sweep_pastes whose picture still counts: its photographs are in the dataset, and every
-- cut-out in it is checked.
create or replace view usable_pastes as
select pastes.*, cutouts.image_id as donor_id
from sweep_pastes as pastes
semi join image_files using (dataset, image_id)
left join dataset_images as control
    on control.dataset = pastes.dataset and control.image_id = pastes.control_image_id
left join cutouts on cutouts.cutout_id = pastes.cutout_id
where pastes.control_image_id is null or control.image_id is not null
qualify bool_and(cutouts.checked_by is not null)
    over (partition by pastes.dataset, pastes.image_id, pastes.with_alteration);
