-- One row per answer of $judge that may be asked for again, to see whether its server has changed.
-- They are in hash order, and every picture has a turn before any has a second. Besides the first
-- $most, there are the first few with each answer, and some `extra` ones: those that one of the judges
-- $namesakes answered differently, and for each of $classes (or every class) its share of $first_look,
-- but at least $per_class.
with files as (
    from image_files
    where dataset in $datasets
    qualify dataset = min(dataset) over (partition by image_id)
),

stored as (
    select responses.*, files.dataset, min(readings.class) as class, min(readings.answer) as answer
    from responses
    join files using (image_id)
    left join readings using (judge_id, image_id, alteration, question)
    where judge_id = $judge
    group by all
),

disputed as (
    select distinct image_id, alteration, question, true as differs
    from stored
    join readings as others using (image_id, alteration, question)
    where others.judge_id in $namesakes and others.answer <> stored.answer
),

turns as (
    select
        stored.*, files.folder, files.image, files.content_hash, files.width, files.height,
        altered.recipe, coalesce(disputed.differs, false) as differs,
        row_number() over (
            partition by image_id order by md5(files.content_hash || alteration || question)
        ) as turn
    from stored
    join files using (dataset, image_id)
    left join recipes_of('stored') as altered using (dataset, image_id, alteration)
    left join disputed using (image_id, alteration, question)
    where alteration = '' or altered.recipe is not null
),

placed as (
    select
        *,
        row_number() over (order by turn, content_hash) as place,
        class is not null and (len($classes) = 0 or class in $classes::varchar[]) as in_scope
    from turns
),

-- A picture's first question about a class comes before any picture's second.
by_class as (
    select
        *,
        row_number() over (partition by class, image_id order by place) as class_turn,
        greatest(1, count(distinct class) filter (in_scope) over ()) as classes_in_scope,
        greatest($per_class, $first_look // classes_in_scope) as quota
    from placed
)

select
    image_id, folder, image, content_hash, alteration, recipe, width, height, question, response,
    p_yes,
    row_number() over (partition by answer order by place) <= 4 as rare,
    (differs and row_number() over (partition by differs order by place) <= 8)
    or (
        in_scope
        and count(distinct class) over () > 1
        and row_number() over (partition by class order by class_turn, place) <= quota
    ) as extra
from by_class
qualify place <= $most or rare or extra
order by place
