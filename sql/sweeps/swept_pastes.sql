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

select * replace (stage = 'confirm' and carries as carries)
from with_contents('pasted');
