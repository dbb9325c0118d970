-- One row per altered picture among the (image_id, alteration) of the named table: its recipe,
-- the JSON from which spurlens.imaging.alterations makes it out of the original.
create or replace macro recipes_of(pictures) as table
with known as (
    select
        image_id, erasure as alteration,
        '[{"edit":"black_out","regions":' || regions || '}]' as recipe
    from labels

    union all

    select image_id, alteration, recipe from recipes
)

select image_id, alteration, any_value(recipe) as recipe
from known
semi join (from query_table(pictures) where alteration <> '') using (image_id, alteration)
group by image_id, alteration;
