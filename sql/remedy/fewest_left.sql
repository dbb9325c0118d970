-- The pictures that the smallest group would keep if those of $going went out for training too.
-- `compare` may choose any cue, so this covers all that the model of $audit has on its class.
with tested as (
    from tested_cues
    semi join (from audit_scopes where audit_id = $audit) using (dataset, class, judge_id)
),

gone as (
    select unnest($going::integer[]) as image_id union select image_id from training_images
)

select count(*) - count(gone.image_id) as kept
from group_members('tested')
left join gone using (image_id)
where k >= smallest_group() or audit_id = $audit
group by audit_id, cue_id, side
order by kept
limit 1;
