-- One row per member of a group that two models have both been asked about, for a table shaped
-- like tested_cues: how often each said yes. The groups have the smaller of the two audits' K,
-- and a class appears only once all the cues that the audits share are complete in both.
create or replace macro paired_answers(tested, model_a, model_b) as table
with pairs as (
    select a.audit_id as pair_id, b.audit_id as other_id, least(a.k, b.k) as k
    from audit_scopes as a
    join audit_scopes as b using (ranking_id, prompt_set)
    where a.model = model_a and b.model = model_b
),

shared as (
    select wanted.* replace (pairs.k as k)
    from query_table(tested) as wanted
    join pairs on wanted.audit_id in (pairs.pair_id, pairs.other_id)
    where not wanted.removed
    qualify count(*) over (partition by pairs.pair_id, wanted.cue_id) = 2
),

side_by_side as (
    select
        pairs.pair_id, tallied.cue_id, tallied.k, tallied.side, tallied.salt % 5 as fold,
        any_value(tallied.yes) filter (tallied.audit_id = pairs.pair_id) as yes_a,
        any_value(tallied.yes) filter (tallied.audit_id = pairs.other_id) as yes_b,
        any_value(tallied.prompts) as prompts
    from member_answers('shared') as tallied
    join pairs on tallied.audit_id in (pairs.pair_id, pairs.other_id)
    group by pairs.pair_id, tallied.cue_id, tallied.k, tallied.side, tallied.image_id, tallied.salt
)

from side_by_side
qualify is_complete(
    count(yes_a + yes_b) over (partition by pair_id),
    k * count(distinct cue_id) over (partition by pair_id)
);
