-- One row per audit, with the names of all that identifies it.
create or replace view audit_scopes as
with excluded as (
    select dataset, class, count(*) as images
    from exclusions
    semi join dataset_images using (dataset, image_id)
    group by dataset, class
),

relabelled as (
    select dataset, class, count(*) as images from relabellings group by dataset, class
)

select
    audits.audit_id, rankings.dataset, rankings.class, rankings.task, rankings.negatives,
    judges.name as model, detectors.name as detector, audits.prompt_set, audits.k,
    audits.looks, audits.templates, audits.questions, coalesce(excluded.images, 0) as excluded,
    audits.ranking_id, rankings.detector_id, audits.judge_id,
    judges.sees_pictures is false as seems_blind, coalesce(relabelled.images, 0) as relabelled,
    audits.adaptive
from audits
join rankings using (ranking_id)
join judges using (judge_id)
join detectors using (detector_id)
semi join classes using (dataset, class)
left join excluded using (dataset, class)
left join relabelled using (dataset, class);
