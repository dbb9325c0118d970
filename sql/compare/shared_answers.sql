-- One row per lineup, shared cue and picture in its groups, with a list of each model's share of yes
-- and of right answers. It takes tables shaped like tested_cues and lineups. The groups have the
-- lineup's smallest K, and a lineup appears only once all its shared cues are complete. Pictures that
-- any model may have been trained on are left out, and `k` is what remains.
create or replace macro shared_answers(tested, lined_up) as table
with shared as (
    select wanted.* replace (entry.k as k)
    from query_table(tested) as wanted
    join query_table(lined_up) as entry using (audit_id)
    where not wanted.removed
    qualify count(*) over (partition by entry.lineup_id, wanted.cue_id, wanted.adaptive)
        = entry.entrants
),

side_by_side as (
    select
        entry.lineup_id, answered.cue_id, answered.k, answered.side, answered.image_id,
        answered.salt % 5 as fold,
        count(yes) = count(*) as answered_by_all,
        count(seen.image_id) > 0 as trained,
        list(yes / prompts order by entry.place) as yes_shares,
        list(
            case when tasks.present and not tasks.blacks_out then yes else prompts - yes - unclear end
            / prompts order by entry.place
        ) as accuracies,
        -- The hard group has the object without the cue, or the cue without the object.
        bool_and((tasks.present and not tasks.blacks_out) = (answered.side = 'bottom')) as is_hard
    from member_answers('shared') as answered
    join query_table(lined_up) as entry using (audit_id)
    join audit_scopes using (audit_id)
    join tasks using (task)
    left join trained_on as seen
        on seen.judge_id = audit_scopes.judge_id and seen.image_id = answered.image_id
    group by
        entry.lineup_id, answered.cue_id, answered.k, answered.side, answered.image_id, answered.salt
),

complete as (
    select
        *,
        count(*) filter (not trained) over (partition by lineup_id, cue_id, side) as remaining,
        count(distinct image_id) filter (trained) over (partition by lineup_id) as held_aside
    from side_by_side
    qualify is_complete(
        count(*) filter (answered_by_all) over (partition by lineup_id),
        k * count(distinct cue_id) over (partition by lineup_id)
    )
)

select * exclude (remaining) replace ((min(remaining) over (partition by lineup_id))::integer as k)
from complete
where not trained;
