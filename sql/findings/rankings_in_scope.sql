-- The rankings in a scope. An empty list or a null does not narrow it.
select rankings.*
from rankings
join detectors using (detector_id)
semi join classes using (dataset, class)
where (len($classes) = 0 or class in $classes)
    and (len($tasks) = 0 or task in $tasks)
    and dataset = coalesce($dataset, dataset)
    and (task <> 'hallucination' or negatives = coalesce($negatives, negatives))
    and detectors.name = coalesce($detector, detectors.name)
