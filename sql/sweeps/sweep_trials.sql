-- The rows of swept_pastes, each with whether it `is_asked`.
--
-- If a third of a cue's cut-outs carry the class, the others may carry one that was missed, so none is
-- used. Where nothing could check a user's own cut-out, it is taken on trust.
create or replace macro sweep_trials(pairs) as table
with counted as (
    select
        *,
        not coalesce(carries, donor_id is not null) as is_fair,
        count(distinct cutout_id) over pair as all_cutouts,
        count(distinct case when is_fair then cutout_id end) over pair as fair_cutouts,
        count(distinct case when carries then cutout_id end) over pair as carrying_cutouts
    from swept_pastes(pairs)
    window pair as (partition by judge_id, dataset, class, cue_id, stage)
)

select
    *,
    3 * carrying_cutouts >= all_cutouts as mostly_carries,
    stage = 'screen' or (is_fair and not mostly_carries and fair_cutouts >= fewest_examples()) as is_asked
from counted;
