-- The pictures to cut from for $cue in $ranking, at most $most of each kind: those that show the
-- cue best, and for the controls some that lack it, with the box of something else. They are $among
-- some images if those are given, and else none has gone out for training.
with ranked as (
    from rankings where ranking_id = $ranking
),

scored as (
    select
        donors.*, found.score, [found.x0, found.y0, found.x1, found.y1] as box,
        (found.x1 - found.x0) * (found.y1 - found.y0) as share,
        median(found.score) over () as median_score
    from possible_donors('ranked') as donors
    join detections as found using (image_id)
    semi join ranked using (detector_id)
    where found.cue_id = (select cue_id from cues where cue = $cue)
        and coalesce(
            list_contains($among::integer[], image_id),
            image_id not in (select image_id from training_images)
        )
),

class_cue_names as (
    select cue from class_cues join cues using (cue_id) semi join ranked using (class)
),

objects as (
    select
        labels.image_id, labels.class, unnest(object_boxes(labels.regions)) as box,
        labels.class = $cue as is_cue,
        coalesce(other.supercategory = own.supercategory, false) as is_kin
    from labels
    join classes as other using (dataset, class)
    join (from classes semi join ranked using (dataset, class)) as own using (dataset)
    semi join scored on scored.dataset = labels.dataset and scored.image_id = labels.image_id
    where labels.present
),

inside as (
    select
        scored.image_id,
        bool_or(is_cue and same_box(objects.box, scored.box)) as labelled_cue,
        bool_or(is_kin and not is_cue and shared_area(objects.box, scored.box) > 0.1 * share)
            as holds_kin
    from scored
    join objects using (image_id)
    group by scored.image_id
),

-- A box around most of a picture holds a whole scene, and one around a speck holds nothing. A piece
-- of road with a bus on it is no fair cue for a car. And a label is surer than a score.
showing as (
    select true as shows_cue, image, content_hash, width, height, box
    from scored
    left join inside using (image_id)
    where score > $gone_below and share between 0.002 and 0.6 and holds_kin is not true
    order by labelled_cue is true desc, score desc, content_hash
    limit $most
),

-- Neither the class's kin nor another of its cues is "something else".
unrelated as (
    select image_id, arg_max(box, (shared_area(box, box), box)) as box
    from objects
    where not is_kin
        and class not in (select cue from class_cue_names)
        and shared_area(box, box) between 0.03 and 0.5
    group by image_id
),

lacking as (
    select false, image, content_hash, width, height, unrelated.box
    from scored
    left join unrelated using (image_id)
    where score <= least(median_score, $gone_below)
    order by unrelated.box is null, content_hash
    limit $most
)

from showing
union all
from lacking;
