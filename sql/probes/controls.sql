-- Up to $most pictures that lack both $class and $cue, each with the box of something unrelated if one is
-- labelled. None has gone out for training.
with wanted as (
    select $dataset as dataset, $class as class, $detector::integer as detector_id, cue_id
    from cues
    where cue = $cue
),

pictures as (
    from possible_donors('wanted')
    join wanted using (dataset, class)
    where image_id not in (select image_id from training_images)
),

-- Without a label, the third of the pictures with the lowest scores are taken to lack the cue.
lacking as (
    select image_id, image, content_hash, width, height
    from shown_cues('pictures')
    left join detections using (detector_id, image_id, cue_id)
    qualify coalesce(not by_label, shows is not true and score <= quantile_cont(score, 1 / 3) over ())
),

-- Neither the class's kin nor another of its cues is "something else".
objects as (
    select labels.image_id, unnest(object_boxes(labels.regions)) as box
    from labels
    join classes as other using (dataset, class)
    join (from classes semi join wanted using (dataset, class)) as own using (dataset)
    semi join lacking using (image_id)
    where labels.present
        and coalesce(other.supercategory <> own.supercategory, true)
        and usual_name(labels.class) not in (
            select usual_name(cue) from class_cues join cues using (cue_id) where class = $class
        )
),

unrelated as (
    select image_id, arg_max(box, (shared_area(box, box), box)) as box
    from objects
    where shared_area(box, box) between 0.03 and 0.5
    group by image_id
)

select image, content_hash, width, height, box
from lacking
left join unrelated using (image_id)
order by box is null, content_hash
limit $most;
