-- Store the scores in `offered` for $detector, replacing old ones. Returns the rows that had one.
create or replace temp table matched as
select row, image_id, cue_id, stored.score::varchar as stored, stored.score <> offered.score as differs
from offered
join cues using (cue)
join detections as stored using (image_id, cue_id)
where stored.detector_id = $detector;

delete from detections
where detector_id = $detector
    and (image_id, cue_id) in (select image_id, cue_id from matched where differs);

insert into detections (detector_id, image_id, cue_id, score)
select $detector, image_id, cues.cue_id, offered.score
from offered
join cues using (cue)
anti join (from matched where not differs) using (row);

select row, stored, differs from matched;
