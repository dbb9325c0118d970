-- One row per experiment of $audits on a top group: how many of its pictures are checked to show the cue.
with tested as (
    from tested_cues semi join probed_cues using (audit_id, cue_id) where audit_id in $audits::integer[]
),

pictures as (
    select distinct experiment_id, tested.dataset, detector_id, cue_id, image_id
    from group_members('tested')
    join tested using (audit_id, cue_id)
    join experiments using (ranking_id, cue_id, side)
    where side = 'top'
)

select experiment_id, count(*) filter (shows) from shown_cues('pictures') group by experiment_id;
