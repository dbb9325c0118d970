-- Leave in the temporary table `matched` the rows of `offered` that $detector has already.
create or replace temp table matched as
select offered.row, image_id, cue_id, stored.score as stored, stored.score <> offered.score as differs
from offered
join cues using (cue)
join detections as stored using (image_id, cue_id)
where stored.detector_id = $detector;
