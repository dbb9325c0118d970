-- Number and keep the rows of `new_pastes`.
insert into sweep_pastes by name
select
    new_pastes.* exclude (cue, place), cue_id, $dataset as dataset, $stage as stage,
    (select coalesce(max(paste_id), 0) from sweep_pastes) + place as paste_id
from new_pastes
join cues using (cue);
