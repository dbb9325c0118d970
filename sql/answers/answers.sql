-- One row per answer about an image in the pool of an audit.
create or replace view answers as
with asked as (
    select *, unnest(questions) as question from audit_scopes
)

select
    asked.dataset, asked.class, asked.task, asked.model, listed.image, asked.question as prompt,
    judgments.answer, judgments.p_yes, judgments.response, asked.detector, asked.negatives,
    asked.prompt_set, asked.audit_id
from asked
join pool_images('rankings') as pool using (ranking_id, dataset, class)
join judgments using (judge_id, class, question, image_id, alteration)
join dataset_images as listed using (dataset, image_id);
