-- The cut-outs that no training set may use: those of every probe, screen and suite, and ten for each
-- pair that a sweep has put to the test, which is enough to test it again.
with confirming as (from swept_pairs where stage = 'confirm'),

fair as (
    select distinct judge_id, dataset, class, cue_id, cutout_id
    from sweep_trials('confirming')
    where is_asked
)

select cutout_id
from fair
join (select cutout_id, salt_of(coalesce(cut_from, content_hash)) as salt from stored_cutouts) using (cutout_id)
qualify 10 >= row_number() over (
    partition by judge_id, dataset, class, cue_id order by is_fresh(salt) desc, cutout_id
)

union

select cutout_id from sweep_pastes where stage = 'screen'

union

select cutout_id from edits where cutout_id is not null

union

select cutout_id from pinned_cutouts;
