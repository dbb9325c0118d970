-- One row per picture that a judge has still to be shown, with the questions that it lacks.
--
-- A trial is a row of judge_id, dataset, image_id, alteration and question. Any design yields such
-- rows, and this turns them into a plan. Pictures with a lower `turn` are asked about first.
create or replace macro unanswered(trials) as table
with lacking as (
    select
        image_id, alteration,
        min(dataset) as dataset,
        min(turn) as turn,
        list_sort(list_distinct(list(question))) as texts
    from query_table(trials)
    anti join responses using (judge_id, image_id, alteration, question)
    group by image_id, alteration
)

select
    image_id, files.folder, files.image, files.content_hash, alteration, altered.recipe,
    files.width, files.height, lacking.texts
from lacking
join image_files as files using (dataset, image_id)
left join recipes_of('lacking') as altered using (dataset, image_id, alteration)
order by lacking.turn, image_id, alteration;
