-- Give up the pictures of $dataset that could not be made for $judge, so that others take their place.
create or replace temp table unmade as
select paste_id, image_id, alteration
from (
    select paste_id, image_id, unnest([with_alteration, without_alteration]) as alteration
    from sweep_pastes
    where dataset = $dataset
)
semi join (from failures where judge_id = $judge and of_picture) using (image_id, alteration);

insert into lost_pastes (judge_id, paste_id) select distinct $judge, paste_id from unmade;

delete from failures
where judge_id = $judge and (image_id, alteration) in (select image_id, alteration from unmade);
