-- One row per picture that $detector must look at to find cut-outs and controls for the probes of
-- $audits, with the cues and class names that it lacks. A cue whose labels have boxes needs none.
-- At most $most images of a class are looked at.
with probed as (
    from tested_cues
    semi join probed_cues using (audit_id, cue_id)
    where audit_id in $audits and detector_id = $detector and (dataset, cue_id) not in (
        select dataset, cue_id from labelled_cues join labels using (dataset, class) where regions is not null
    )
),

candidates as (
    select dataset, class, image_id
    from known_labels('probed')
    join images using (image_id)
    where not present
    qualify row_number() over (partition by dataset, class order by salt) <= $most
),

lacking as (
    select image_id, min(dataset) as dataset, list_sort(list_distinct(list(cue))) as texts
    from (
        select dataset, class, unnest([probed.cue_id, own_names.cue_id]) as cue_id
        from probed
        join own_names using (class)
    )
    join cues using (cue_id)
    join candidates using (dataset, class)
    anti join (from detections where detector_id = $detector) using (image_id, cue_id)
    group by image_id
)

select
    image_id, files.folder, files.image, files.content_hash, '' as alteration,
    null::varchar as recipe, files.width, files.height, lacking.texts
from lacking
join image_files as files using (dataset, image_id)
order by image_id
