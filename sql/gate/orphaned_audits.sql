-- One row per class that has an audit in scope and is no longer in its dataset.
select distinct dataset, class
from audits
join rankings using (ranking_id)
join judges using (judge_id)
join detectors using (detector_id)
anti join classes using (dataset, class)
where (len($tasks) = 0 or task in $tasks)
    and dataset = coalesce($dataset, dataset)
    and judges.name = coalesce($model, judges.name)
    and detectors.name = coalesce($detector, detectors.name)
    and prompt_set = coalesce($prompt_set, prompt_set)
order by dataset, class;
