-- One row per picture in `picked` that still lacks an answer to `screen_questions`, with those.
with lacking as (
    select
        image_id, alteration,
        min(dataset) as dataset,
        list_sort(list_distinct(list(question))) as texts
    from picked
    join screen_questions using (audit_id)
    anti join judgments using (judge_id, image_id, alteration, question)
    group by image_id, alteration
)

from jobs_for('lacking')
order by image_id, alteration
