-- The rows of `wanted_pairs` in the shape of swept_pairs. Each gets the first $images pastes of its cue.
with judge as (select $judge::integer as judge_id),

counting as (
    select cue_id, paste_id
    from pastes_for('judge')
    where dataset = $dataset and stage = $stage
    qualify row_number() over (partition by cue_id order by paste_id) <= $images
)

select
    $judge::integer as judge_id, $dataset as dataset, class, cue_id, $stage as stage, question,
    labelled_as, $images::integer as images, coalesce(last_paste_id, 0) as last_paste_id,
    $chances::integer as chances, 1 as look
from wanted_pairs
join cues using (cue)
left join (select cue_id, max(paste_id) as last_paste_id from counting group by cue_id) using (cue_id);
