-- Take over, for the probes of $audits, each edit from before the checks whose box has now passed one.
-- Its answers then need not be paid for again.
insert into edits by name
with earlier as (
    select
        edits.* replace (fresh.experiment_id as experiment_id), old.dataset, old.class, old.cue_id,
        rankings.detector_id,
        json_extract(recipe, '$[0].cut_out.box')::double[] as pasted_box,
        json_array_length(recipe, '$[0].boxes') as erased_boxes
    from edits
    join experiments as old using (experiment_id)
    join experiments as fresh using (ranking_id, cue_id, experiment)
    join rankings using (ranking_id)
    join recipes
        on (recipes.dataset, recipes.image_id, recipes.alteration)
            = (old.dataset, edits.image_id, edits.with_alteration)
    where old.predates_checks and not fresh.predates_checks
        and ranking_id in (select ranking_id from audits where audit_id in $audits::integer[])
),

passed as (
    select earlier.* replace (cutouts.cutout_id as cutout_id)
    from earlier
    join usable_cutouts('earlier') as usable using (dataset, class, cue_id)
    join cutouts on cutouts.cutout_id = usable.cutout_id and cutouts.image = earlier.donors[1]
    -- The box was cut loosely, so it is enough that the thing lies in it and fills a third of it.
    where holds_any(pasted_box, [[x0, y0, x1, y1]])
        and 3 * shared_area(pasted_box, [x0, y0, x1, y1]) >= shared_area(pasted_box, pasted_box)

    union all

    from earlier
    semi join (from box_checks where shows) using (detector_id, image_id, cue_id)
    where erased_boxes = 1
)

select * exclude (dataset, class, cue_id, detector_id, pasted_box, erased_boxes)
from passed
anti join edits using (experiment_id, image_id);
