-- Keep the rows of `new_checks`, each in place of any earlier look at its box.
delete from box_checks
where (detector_id, image_id, cue_id) in (
    select detector_id, image_id, cue_id from new_checks join cues using (cue)
);

insert into box_checks by name
select distinct on (detector_id, image_id, cue_id) new_checks.* exclude (cue), cue_id
from new_checks
join cues using (cue);
