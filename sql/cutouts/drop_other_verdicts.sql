-- Withdraw what any witness but $witness has said of the pairs in $datasets and $cues. Masks stay.
create or replace temp table rechecked as
select dataset, image_id, cue_id
from (select distinct unnest($datasets::varchar[]) as dataset, unnest($cues::varchar[]) as cue)
join cues using (cue)
join dataset_images using (dataset);

delete from box_checks
where witness_id <> $witness and (image_id, cue_id) in (select image_id, cue_id from rechecked);

update stored_cutouts
set shows = null
where witness_id <> $witness and (dataset, image_id, cue_id) in (from rechecked);
