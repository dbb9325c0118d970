-- Leave what is in scope in three temporary tables. An empty list or a null does not narrow.
create or replace temp table chosen_rankings as
select rankings.*
from rankings
join detectors using (detector_id)
semi join classes using (dataset, class)
where (len($classes) = 0 or class in $classes)
    and (len($tasks) = 0 or task in $tasks)
    and dataset = coalesce($dataset, dataset)
    and (task <> 'hallucination' or negatives = coalesce($negatives, negatives))
    and detectors.name = coalesce($detector, detectors.name);

create or replace temp table chosen_audits as
from audit_scopes
semi join chosen_rankings using (ranking_id)
where model = coalesce($model, model) and prompt_set = coalesce($prompt_set, prompt_set);

create or replace temp table chosen_cues as
from tested_cues semi join chosen_audits using (audit_id);
