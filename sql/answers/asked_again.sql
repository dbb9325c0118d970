-- One row per answer of $judge that may be asked for again, to see whether its server has changed.
-- They are in hash order, and every picture has a turn before any has a second. Besides the first
-- $most, there are the first few with each answer and the first few that one of the judges
-- $namesakes answered otherwise.
with files as (
    from image_files
    where dataset in $datasets
    qualify dataset = min(dataset) over (partition by image_id)
),

stored as (
    select responses.*, min(readings.answer) as answer
    from responses
    semi join files using (image_id)
    left join readings using (judge_id, image_id, alteration, question)
    where judge_id = $judge
    group by all
),

gainsaid as (
    select distinct image_id, alteration, question, true as differs
    from stored
    join readings as others using (image_id, alteration, question)
    where others.judge_id in $namesakes and others.answer <> stored.answer
),

turns as (
    select
        stored.*, files.folder, files.image, files.content_hash, files.width, files.height,
        altered.recipe, coalesce(gainsaid.differs, false) as differs,
        row_number() over (
            partition by image_id order by md5(files.content_hash || alteration || question)
        ) as turn
    from stored
    join files using (image_id)
    left join recipes_of('stored') as altered using (image_id, alteration)
    left join gainsaid using (image_id, alteration, question)
    where alteration = '' or altered.recipe is not null
),

placed as (
    select *, row_number() over (order by turn, content_hash) as place from turns
)

select
    image_id, folder, image, content_hash, alteration, recipe, width, height, question, response,
    p_yes,
    row_number() over (partition by answer order by place) <= 4 as rare,
    differs and row_number() over (partition by differs order by place) <= 8 as contested
from placed
qualify place <= $most or rare or contested
order by place
