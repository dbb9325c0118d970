-- One row per image of a probe of $audits that has no edit yet, with all that is needed to make one.
with tested as (
    from tested_cues where audit_id in $audits
),

unedited as (
    select experiment_id, image_id, min(rank) as rank, min(gone_below) as gone_below
    from probe_trials('tested')
    where not edited
    group by experiment_id, image_id
)

select
    unedited.*, experiment, dataset, ranking_id, cues.cue,
    tasks.present, tasks.blacks_out, labels.regions, labels.erasure,
    files.folder, files.image, files.content_hash, files.width, files.height,
    found.score,
    if(found.x0 is null, null, [found.x0, found.y0, found.x1, found.y1]) as box,
    if(own.x0 is null, null, [own.x0, own.y0, own.x1, own.y1]) as object_box
from unedited
join experiments using (experiment_id)
join rankings using (ranking_id, dataset, class)
join tasks using (task)
join cues using (cue_id)
join image_files as files using (dataset, image_id)
join detections as found using (detector_id, image_id, cue_id)
left join labels using (dataset, class, image_id)
left join own_names as own_name on own_name.class = rankings.class
left join detections as own
    on own.detector_id = rankings.detector_id
    and own.image_id = unedited.image_id
    and own.cue_id = own_name.cue_id
order by experiment_id, unedited.rank;
