-- Leave the audits in scope in `gone_audits`, also those whose class has left its dataset, and name
-- them. Unless a judge or a prompt set is named, their rankings are in `gone_rankings`.
create or replace temp table gone_rankings as
select ranking_id
from rankings
where (len($classes) = 0 or class in $classes)
    and (len($tasks) = 0 or task in $tasks)
    and dataset = coalesce($dataset, dataset)
    and (task <> 'hallucination' or negatives = coalesce($negatives, negatives))
    and detector_id = coalesce($detector::integer, detector_id);

create or replace temp table gone_audits as
select audit_id
from audits
semi join gone_rankings using (ranking_id)
where judge_id = coalesce($judge::integer, judge_id) and prompt_set = coalesce($prompt_set, prompt_set);

delete from gone_rankings where $judge::integer is not null or $prompt_set::varchar is not null;

select dataset, class, task, negatives, judges.name as model, detectors.name as detector, prompt_set
from audits
semi join gone_audits using (audit_id)
join rankings using (ranking_id)
join judges using (judge_id)
join detectors using (detector_id)
order by dataset, task, negatives, model, detector, prompt_set, class;
