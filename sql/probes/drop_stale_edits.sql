-- Forget the edits for $audits that would now be made otherwise: the object's label has changed,
-- a cut-out or a control may no longer serve or cannot be read, or there were too few. Their answers stay.
create or replace temp table stale as
with ranked as (
    from rankings semi join (from audits where audit_id in $audits) using (ranking_id)
),

tested as (from tested_cues where audit_id in $audits),

serving as (
    select dataset, class, list(image) as images from possible_donors('ranked') group by dataset, class
)

select edits.experiment_id, edits.image_id
from edits
join experiments using (experiment_id)
semi join ranked using (ranking_id)
left join labels using (dataset, class, image_id)
left join serving using (dataset, class)
where not experiments.predates_checks and (
    edits.erasure is distinct from labels.erasure
    or (edits.experiment_id, edits.image_id) in (from unchecked_edits)
    or not list_has_all(coalesce(serving.images, []), edits.donors[2:])
    -- Only what this run will try again, or another model's probe would be left unfinished.
    or (
        edits.try_again
        and (edits.experiment_id, edits.image_id) in (select experiment_id, image_id from probe_trials('tested'))
    )
    or exists (
        from failures
        where failures.image_id = edits.image_id
            and failures.alteration in (edits.with_alteration, edits.without_alteration)
            and failures.of_picture
            and len(edits.donors) > 0
    )
);

delete from failures where of_picture and image_id in (select image_id from stale);

delete from edits where (experiment_id, image_id) in (from stale);
