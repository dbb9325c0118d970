-- One row per altered picture among the (image_id, alteration) of the named table: its recipe,
-- the JSON from which spurlens.imaging.alterations makes it out of the original.
create or replace macro recipes(pictures) as table
with known as (
    select
        image_id, erasure as alteration,
        '[{"edit":"black_out","regions":' || regions || '}]' as recipe
    from labels

    union all

    select image_id, with_alteration, with_recipe from edits

    union all

    select image_id, without_alteration, without_recipe from edits
)

select image_id, alteration, any_value(recipe) as recipe
from known
semi join (from query_table(pictures) where alteration <> '') using (image_id, alteration)
group by image_id, alteration;
