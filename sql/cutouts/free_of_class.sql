-- Those rows of a table with dataset, class, cue_id, image_id and box whose box carries neither the
-- class nor one of its kin: a piece of road with a bus on it is no fair cue for a car.
--
-- Labels decide. The detector is believed against a label of absence, and where there is no label.
create or replace macro free_of_class(cue_boxes) as table
with kin as (
    select own.dataset, own.class, own.cue_id, own.image_id, flatten(list(object_boxes(regions))) as boxes
    from (select distinct dataset, class, cue_id, image_id from query_table(cue_boxes)) as own
    join classes as asked on asked.dataset = own.dataset and asked.class = own.class
    join classes as sibling
        on sibling.dataset = own.dataset and sibling.supercategory = asked.supercategory
    join labels
        on labels.dataset = own.dataset and labels.class = sibling.class and labels.image_id = own.image_id
    anti join labelled_cues as itself
        on itself.dataset = own.dataset and itself.cue_id = own.cue_id and itself.class = sibling.class
    where labels.present and labels.regions is not null
    group by own.dataset, own.class, own.cue_id, own.image_id
)

select given.*
from query_table(cue_boxes) as given
join dataset_images as listed using (dataset, image_id)
anti join exclusions using (dataset, class, image_id)
left join labels using (dataset, class, image_id)
left join own_name_scores as own_name using (class, image_id)
left join kin using (dataset, class, cue_id, image_id)
where not holds_any(given.box, kin.boxes)
    and case
        when labels.present
            then labels.regions is not null and not holds_any(given.box, object_boxes(labels.regions))
        when own_name.finds_it then not holds_any(given.box, [own_name.box])
        else not labels.present or listed.exhaustive or own_name.score is not null
    end;
