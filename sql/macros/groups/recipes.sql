-- One row per altered picture among the (image_id, alteration) of the named table: its recipe,
-- the JSON from which spurlens.imaging.alterations makes it out of the original.
create or replace macro recipes(pictures) as table
select
    labels.image_id,
    labels.erasure as alteration,
    '{"edit":"black_out","regions":' || any_value(labels.regions) || '}' as recipe
from labels
semi join (from query_table(pictures) where alteration <> '') as altered
    on altered.image_id = labels.image_id and altered.alteration = labels.erasure
group by labels.image_id, labels.erasure;
