-- One row per member of a top or bottom K, for a table shaped like tested_cues.
-- A cue whose pool is not fully scored has no groups yet: it gets one row without an image.
create or replace macro group_members(tested) as table
with sized as (
    select
        wanted.audit_id, wanted.dataset, wanted.class, wanted.task, wanted.cue_id, wanted.removed,
        wanted.prompts, sizes.pool_size, extremes.scored, extremes.top, extremes.bottom,
        extremes.top_keys, extremes.bottom_keys,
        group_size(wanted.k, case when scored = pool_size then eligible else pool_size end) as k
    from query_table(tested) as wanted
    join pool_sizes(tested) as sizes using (ranking_id, class)
    left join extreme_images(tested) as extremes using (ranking_id, class, cue_id, adaptive)
),

members as (
    select
        audit_id, dataset, class, task, cue_id, removed, prompts, pool_size, k,
        unnest(case when scored = pool_size then top[:k] || bottom[:k] else [null] end) as image_id,
        unnest(case when scored = pool_size then top_keys[:k] || bottom_keys[:k] else [null] end) as key,
        unnest(range(case when scored = pool_size then 2 * k else 1 end)) as place
    from sized
    where k > 0
)

select
    members.audit_id, members.class, members.cue_id, members.removed, members.prompts,
    members.pool_size, members.k,
    case when members.place < members.k then 'top' else 'bottom' end as side,
    members.place % members.k + 1 as rank,
    members.image_id,
    members.key::float as score,
    coalesce(stated.alteration, '') as alteration,
    stated.erased_by,
    stated.area
from members
left join task_labels as stated
    on stated.dataset = members.dataset
    and stated.class = members.class
    and stated.task = members.task
    and stated.image_id = members.image_id;
