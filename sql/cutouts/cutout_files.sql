-- One row per cut-out of $cue, or of any cue, with its picture's file and the classes that it may carry.
-- The user's own come first. With a $dataset and a $class, only those that may be pasted for them.
with wanted as (
    select $dataset::varchar as dataset, $class::varchar as class, cue_id from cues where cue = $cue
),

boxes as (
    select dataset, class, cue_id, cutout_id, image_id, [x0, y0, x1, y1] as box
    from stored_cutouts
    join labels using (dataset, image_id)
    where $class is null and labels.present
),

carried as (
    select cutout_id, list(class order by class) as classes
    from boxes
    anti join labelled_cues using (dataset, class, cue_id)
    anti join free_of_class('boxes') using (cutout_id, class)
    group by cutout_id
)

select
    cutouts.*, datasets.folder, stored.content_hash, stored.width, stored.height, stored.mask,
    coalesce(carried.classes, stored.carries) as carries,
    coalesce(cutouts.image_id in (select image_id from training_images), false)
        or cutouts.cutout_id in (select cutout_id from training_cutouts) as went_out
from cutouts
join stored_cutouts as stored using (cutout_id)
left join datasets on datasets.dataset = cutouts.dataset
left join carried using (cutout_id)
where cutouts.cue = coalesce($cue, cutouts.cue)
    and cutouts.image is not null
    and ($class is null or cutout_id in (select cutout_id from usable_cutouts('wanted')))
order by cutouts.cue, cutouts.checked_by is null, cutouts.dataset is not null, cutout_id;
