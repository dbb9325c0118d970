-- The rows of known_labels, each with whether it `is_doubted`, and whether the object `is_large` enough
-- to be made out. That is null where the label has no box.
--
-- No judge's answer casts doubt here: a model that leans on a cue says no to many a right label.
create or replace macro training_labels(asked) as table
with holding_lookalike as (
    select distinct dataset, lookalikes.class, image_id
    from lookalikes
    join labels on labels.class = lookalikes.lookalike and labels.present
)

select
    truth.*, labels.regions,
    not truth.present and (alike.image_id is not null or coalesce(own_name.finds_it, false)) as is_doubted,
    can_be_made_out(list_max([shared_area(box, box) for box in object_boxes(labels.regions)])) as is_large
from known_labels(asked) as truth
left join labels using (dataset, class, image_id)
left join own_name_scores as own_name on (own_name.class, own_name.image_id) = (truth.class, truth.image_id)
left join holding_lookalike as alike
    on (alike.dataset, alike.class, alike.image_id) = (truth.dataset, truth.class, truth.image_id);
