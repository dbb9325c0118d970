-- Store the rows of `offered`, in place of those that `matched` says differ.
delete from detections
using matched
where detections.detector_id = $detector
    and detections.image_id = matched.image_id
    and detections.cue_id = matched.cue_id
    and matched.differs;

insert into detections (detector_id, image_id, cue_id, score)
select $detector, image_id, cues.cue_id, offered.score
from offered
join cues using (cue)
anti join (from matched where not differs) using (row);
