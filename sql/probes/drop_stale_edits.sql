-- Forget the edits for $audits that would now be drafted otherwise: the object's label has changed,
-- a donor may no longer serve or cannot be read, or there was no donor. Their answers stay.
create or replace temp table stale as
with ranked as (
    from rankings semi join (from audits where audit_id in $audits) using (ranking_id)
),

serving as (
    select dataset, class, list(image) as images from possible_donors('ranked') group by dataset, class
)

select edits.ranking_id, edits.cue_id, edits.experiment, edits.image_id
from edits
join ranked using (ranking_id)
left join labels using (dataset, class, image_id)
left join serving using (dataset, class)
where edits.erasure is distinct from labels.erasure
    or not list_has_all(coalesce(serving.images, []), edits.donors)
    or edits.problem = $no_donor
    or exists (
        from failures
        where failures.image_id = edits.image_id
            and failures.alteration in (edits.with_alteration, edits.without_alteration)
            and failures.problem like 'its donor is%'
    );

delete from failures
where problem like 'its donor is%' and image_id in (select image_id from stale);

delete from edits
using stale
where edits.ranking_id = stale.ranking_id
    and edits.cue_id = stale.cue_id
    and edits.experiment = stale.experiment
    and edits.image_id = stale.image_id;
