-- One row per paste of each pair in a table shaped like swept_pairs, and whether its cut-out `carries`
-- the class. That is null if neither a label nor a detector has said.
--
-- A picture is passed over if the class is pasted into it too, or is labelled in its background or in
-- the photograph that fills its control.
create or replace macro swept_pastes(pairs) as table
with holding_class as (
    select class, dataset, image_id, with_alteration from sweep_pastes join class_kinds using (cue_id)
),

labelled as (
    select dataset, class as labelled_as, image_id from labels where present
    union all
    select dataset, class, image_id from exclusions
),

pasted as (
    select own.*, paste_id, cutout_id, donor_id, image_id, with_alteration, without_alteration
    from query_table(pairs) as own
    join pastes_for(pairs) using (judge_id, dataset, cue_id, stage)
    anti join holding_class using (class, dataset, image_id, with_alteration)
    anti join labelled using (dataset, labelled_as, image_id)
    anti join (select dataset, labelled_as, image_id as control_image_id from labelled)
        using (dataset, labelled_as, control_image_id)
    where paste_id <= last_paste_id
)

-- A box around the whole cut-out means that the thing looks like the class, not that it holds one.
select
    pasted.*,
    case
        when pasted.stage = 'screen' then false
        when held.regions is not null
            then holds_any([cut.x0, cut.y0, cut.x1, cut.y1], object_boxes(held.regions))
        when not held.present then false
        when held.image_id is null and pasted.labelled_as is not null and source.exhaustive then false
        when list_has_any(cut.carries, [pasted.class, pasted.labelled_as]) then true
        else seen.score >= 0.1 and seen.share < 0.7
    end as carries,
    coalesce(seen.score >= 0.1 and seen.share >= 0.7, false) as looks_alike
from pasted
join stored_cutouts as cut on cut.cutout_id = pasted.cutout_id
left join dataset_images as source
    on source.dataset = pasted.dataset and source.image_id = pasted.donor_id
left join labels as held
    on held.dataset = pasted.dataset
    and held.class = pasted.labelled_as
    and held.image_id = pasted.donor_id
left join cutout_contents as seen on seen.cutout_id = pasted.cutout_id and seen.class = pasted.class;
