-- Insert the rows of `new_detections` that are not stored yet.
insert into detections (detector_id, image_id, cue_id, score, x0, y0, x1, y1)
select $detector, new.image_id, cues.cue_id, new.score, new.x0, new.y0, new.x1, new.y1
from new_detections as new
join cues using (cue)
anti join (
    from detections
    where detector_id = $detector and image_id in (select image_id from new_detections)
) as known using (image_id, cue_id)
order by new.image_id, cues.cue_id;
