-- One row per altered picture among the (dataset, image_id, alteration) of the named table: its
-- recipe, the JSON from which spurlens.imaging.alterations makes it out of the original.
create or replace macro recipes_of(pictures) as table
with known as (
    select
        dataset, image_id, erasure as alteration,
        '[{"edit":"black_out","regions":' || regions || '}]' as recipe
    from labels

    union all

    select dataset, image_id, alteration, recipe from recipes
)

select dataset, image_id, alteration, any_value(recipe) as recipe
from known
semi join (from query_table(pictures) where alteration <> '') using (dataset, image_id, alteration)
group by dataset, image_id, alteration;
