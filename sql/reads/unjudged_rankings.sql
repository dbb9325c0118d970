-- One row per ranking in scope that could be audited and that no audit in `chosen_audits` uses.
with idle as (
    from rankings
    semi join classes using (dataset, class)
    anti join (
        -- These two tasks share their scores, so an audit of either accounts for both.
        select dataset, class, task = 'hallucination' as absent from chosen_audits
    ) as audited
        on audited.dataset = rankings.dataset
        and audited.class = rankings.class
        and audited.absent = (rankings.task = 'hallucination')
    where (len($classes) = 0 or class in $classes)
        and (len($tasks) = 0 or task in $tasks)
        and dataset = coalesce($dataset, dataset)
        and detector_id in (select detector_id from detectors where name = coalesce($detector, name))
)

select idle.*
from idle
join pool_sizes_of('idle') as sizes using (ranking_id)
where group_size(1, sizes.pool_size) > 0
order by ranking_id;
