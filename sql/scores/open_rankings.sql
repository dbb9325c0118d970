-- Create the rankings that the parallel arrays list, unless they exist, and return all of them.
create or replace temp table opened as
select
    unnest($datasets::varchar[]) as dataset,
    unnest($classes::varchar[]) as class,
    unnest($tasks::varchar[]) as task,
    if(task = 'hallucination', $negatives, 'all') as negatives,
    $detector::integer as detector_id;

insert into rankings (ranking_id, dataset, class, task, negatives, detector_id)
select
    (select coalesce(max(ranking_id), 0) from rankings)
        + row_number() over (order by dataset, class, task),
    dataset, class, task, negatives, detector_id
from opened
anti join rankings using (dataset, class, task, negatives, detector_id);

with chosen as (
    from rankings semi join opened using (dataset, class, task, negatives, detector_id)
)

select chosen.*, coalesce(sizes.pool_size, 0) as pool_size
from chosen
left join pool_sizes('chosen') as sizes using (ranking_id)
order by chosen.ranking_id;
