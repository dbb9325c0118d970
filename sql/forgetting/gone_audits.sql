-- One row per ranking in scope, also if its class has left its dataset, and audit of it in scope.
select
    ranking_id, audit_id, dataset, class, task, negatives, judges.name as model,
    detectors.name as detector, prompt_set
from rankings
join detectors using (detector_id)
left join (
    from audits
    where judge_id = coalesce($judge::integer, judge_id)
        and prompt_set = coalesce($prompt_set, prompt_set)
) using (ranking_id)
left join judges using (judge_id)
where (len($classes) = 0 or class in $classes)
    and (len($tasks) = 0 or task in $tasks)
    and dataset = coalesce($dataset, dataset)
    and (task <> 'hallucination' or negatives = coalesce($negatives, negatives))
    and detector_id = coalesce($detector::integer, detector_id)
order by dataset, task, negatives, model, detector, prompt_set, class;
