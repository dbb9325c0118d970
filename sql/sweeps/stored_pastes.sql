-- The pastes of $dataset at $stage, oldest first, and whether each counts for $judge.
with judge as (select $judge::integer as judge_id)

select paste_id, cue, cutout_id, image_id, paste_id in (select paste_id from pastes_for('judge')) as counts
from sweep_pastes
join cues using (cue_id)
where dataset = $dataset and stage = $stage
order by paste_id;
