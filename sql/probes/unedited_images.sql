-- One row per image of a probe of $audits that has no edit yet, with all that is needed to make one.
with tested as (
    from tested_cues where audit_id in $audits
),

unedited as (
    select experiment_id, image_id, min(rank) as rank, min(gone_below) as gone_below
    from probe_trials('tested')
    where not edited
    group by experiment_id, image_id
),

described as (
    select unedited.*, experiment, dataset, class, task, cue_id, detector_id
    from unedited
    join experiments using (experiment_id)
    join rankings using (ranking_id, dataset, class)
)

select
    own.*, cues.cue, tasks.present, tasks.blacks_out, labels.regions, labels.erasure,
    files.folder, files.image, files.content_hash, files.width, files.height,
    if(found.x0 is null, null, [found.x0, found.y0, found.x1, found.y1]) as box,
    if(named.x0 is null, null, [named.x0, named.y0, named.x1, named.y1]) as object_box,
    cut.mask as cutout_mask, [cut.x0, cut.y0, cut.x1, cut.y1] as cutout_box
from shown_cues('described') as own
join tasks using (task)
join cues using (cue_id)
join image_files as files using (dataset, image_id)
join detections as found using (detector_id, image_id, cue_id)
left join labels using (dataset, class, image_id)
left join (from stored_cutouts where found_by = 'detector' and shows) as cut
    using (dataset, image_id, cue_id)
left join own_names as own_name on own_name.class = own.class
left join detections as named
    on named.detector_id = own.detector_id
    and named.image_id = own.image_id
    and named.cue_id = own_name.cue_id
order by experiment_id, own.rank;
