-- One row per class and image that was scored for the class's own name: the highest score of any
-- detector, and whether that is high enough to doubt a label that says absent.
create or replace view own_name_scores as
select
    cues.cue as class, detections.image_id,
    max(detections.score) as score,
    max(detections.score) >= 0.3 as finds_it
from detections
join cues using (cue_id)
semi join rankings on rankings.class = cues.cue
group by cues.cue, detections.image_id;
