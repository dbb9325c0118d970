-- Leave the audits in scope in the temporary table `chosen_audits`, and their cues in
-- `chosen_cues`. An empty list or a null does not narrow.
create or replace temp table chosen_audits as
from audit_scopes
where (len($classes) = 0 or class in $classes)
    and (len($tasks) = 0 or task in $tasks)
    and dataset = coalesce($dataset, dataset)
    and (task <> 'hallucination' or negatives = coalesce($negatives, negatives))
    and model = coalesce($model, model)
    and detector = coalesce($detector, detector);

create or replace temp table chosen_cues as
from tested_cues semi join chosen_audits using (audit_id);
