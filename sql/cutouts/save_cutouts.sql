-- Keep the rows of `new_cutouts`. One that was tried before keeps its number, and gets the new verdict.
update stored_cutouts as stored
set file = new.file, x0 = new.x0, y0 = new.y0, x1 = new.x1, y1 = new.y1, mask = new.mask, shows = new.shows,
    witness_id = new.witness_id, witness_name = new.witness_name
from new_cutouts as new
join cues using (cue)
where (stored.cue_id, stored.content_hash, stored.dataset, stored.erasure)
    is not distinct from (cues.cue_id, new.content_hash, new.dataset, new.erasure);

insert into stored_cutouts by name
select
    new.* exclude (cue, place),
    (select coalesce(max(cutout_id), 0) from stored_cutouts)
        + row_number() over (order by new.place) as cutout_id
from (
    select distinct on (cue, content_hash, dataset) new_cutouts.*, cue_id
    from new_cutouts
    join cues using (cue)
) as new
anti join stored_cutouts as stored
    on (stored.cue_id, stored.content_hash, stored.dataset, stored.erasure)
        is not distinct from (new.cue_id, new.content_hash, new.dataset, new.erasure);
