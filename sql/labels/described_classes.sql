-- One row per class of $dataset, or of any, that is in $classes if those are given: its two pools.
with chosen as (
    from classes
    where dataset = coalesce($dataset, dataset) and (len($classes) = 0 or class in $classes)
),

pools as (
    select row_number() over (order by dataset, class, task) as ranking_id, dataset, class, task, 'all' as negatives
    from chosen, (from tasks where not blacks_out)
),

sizes as (
    select
        dataset, class,
        coalesce(max(pool_size) filter (task = 'recognition'), 0) as present,
        coalesce(max(pool_size) filter (task = 'hallucination'), 0) as absent
    from pools
    left join pool_sizes('pools') using (ranking_id, class)
    group by dataset, class
)

select
    dataset, class, present, absent,
    group_size(50, present) as k_recognition,
    group_size(50, absent) as k_hallucination,
    coalesce(phrase, class) as phrase,
    array(select lookalike from lookalikes where class = sizes.class order by lookalike) as lookalikes
from sizes
left join phrases using (class)
order by dataset, class;
