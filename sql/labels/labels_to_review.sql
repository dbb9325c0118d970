-- One row per suspect label, with the boxes in which to look for the class.
-- They are in hash order, so that their place says nothing of why they are suspect.
select
    suspect.dataset, suspect.class, files.folder, files.image, files.content_hash,
    coalesce(
        object_boxes(any_value(labels.regions)),
        list([x0, y0, x1, y1] order by found.score desc) filter (x0 is not null)[:1],
        []
    ) as objects
from suspect_labels as suspect
join image_files as files using (dataset, image)
left join labels using (dataset, class, image_id)
left join own_names using (class)
left join detections as found using (image_id, cue_id)
group by suspect.dataset, suspect.class, files.folder, files.image, files.content_hash
order by suspect.class, files.content_hash;
