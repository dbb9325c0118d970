-- One row per cut-out: a masked thing from one picture, and who checked that it is the cue.
create or replace view cutouts as
with made as (
    select cutout_id, dataset, image_id, cue_id, null::integer as detector_id from stored_cutouts
)

select
    stored.cutout_id, cues.cue, stored.dataset, coalesce(listed.image, stored.file) as image,
    stored.x0, stored.y0, stored.x1, stored.y1,
    case
        when stored.rejected or stored.shows is not true then null
        when stored.found_by = 'user' then 'user'
        when stored.found_by = 'label'
            then case when truth.by_label and truth.cue_erasure = stored.erasure then 'label' end
        when listed.image is not null and truth.by_label is not false then 'witness'
    end as checked_by,
    stored.witness_name, witnesses.name as witness, stored.rejected, stored.cue_id, stored.image_id
from stored_cutouts as stored
join cues on cues.cue_id = stored.cue_id
left join shown_cues('made') as truth on truth.cutout_id = stored.cutout_id
left join dataset_images as listed
    on listed.dataset = stored.dataset and listed.image_id = stored.image_id
left join witnesses on witnesses.witness_id = stored.witness_id;
