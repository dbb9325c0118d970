-- One row per image of an experiment, for the probed cues of a table shaped like tested_cues.
-- A group's images are taken from its extreme end until enough of them can be edited. Those that
-- cannot have a `problem`, and one that is not `edited` yet is expected to have none. A picture
-- that the judge may have been trained on is passed over.
create or replace macro probe_trials(tested) as table
with probed as (
    select wanted.*, probed_cues.images as images_wanted, probed_cues.predates_checks
    from query_table(tested) as wanted
    join probed_cues using (audit_id, cue_id)
),

-- A cue counts as there above the mean score of its two groups, and as gone below it.
grouped as (
    select *, avg(score) over (partition by audit_id, class, cue_id) as gone_below
    from group_members('probed')
)

select
    grouped.audit_id, grouped.class, grouped.cue_id, probed.judge_id, experiments.experiment_id,
    experiments.experiment, experiments.side <> 'both' as tests_cue,
    grouped.side, grouped.rank, grouped.image_id, grouped.gone_below,
    edits.image_id is not null as edited,
    edits.problem, edits.with_alteration, edits.without_alteration, edits.cutout_id,
    experiments.predates_checks
from grouped
join probed using (audit_id, class, cue_id)
join experiments
    on experiments.ranking_id = probed.ranking_id
    and experiments.cue_id = probed.cue_id
    and experiments.side in (grouped.side, 'both')
    and (experiments.side = 'both' or experiments.predates_checks = probed.predates_checks)
anti join trained_on using (judge_id, image_id)
left join edits using (experiment_id, image_id)
qualify probed.images_wanted > count(*) filter (edits.problem is null) over (
    partition by grouped.audit_id, grouped.class, grouped.cue_id, experiments.experiment, grouped.side
    order by grouped.rank
    rows between unbounded preceding and 1 preceding
);
