-- One row per (dataset, class, cue_id) of the named table and cut-out that may be pasted for it: the
-- user's own and the dataset's, if they are checked and carry neither the class nor its kin. Of those
-- from one scene, only the first is kept.
create or replace macro usable_cutouts(asked) as table
with passed as (
    select
        wanted.dataset, wanted.class, wanted.cue_id, stored.cutout_id, stored.image_id, stored.carries,
        [stored.x0, stored.y0, stored.x1, stored.y1] as box, source.perceptual_hash
    from (select distinct dataset, class, cue_id from query_table(asked)) as wanted
    join stored_cutouts as stored
        on stored.cue_id = wanted.cue_id and coalesce(stored.dataset, wanted.dataset) = wanted.dataset
    left join images as source on source.content_hash = coalesce(stored.cut_from, stored.content_hash)
    where stored.cutout_id in (select cutout_id from cutouts where checked_by is not null)
),

kin as (
    select own.dataset, own.class, list(usual_name(sibling.class)) as names
    from classes as own
    join classes as sibling
        on sibling.dataset = own.dataset
        and (sibling.class = own.class or sibling.supercategory = own.supercategory)
    group by own.dataset, own.class
),

fair as (
    select dataset, class, cue_id, cutout_id, perceptual_hash from free_of_class('passed')

    union all

    select dataset, class, cue_id, cutout_id, perceptual_hash
    from passed
    join kin using (dataset, class)
    where image_id is null and not list_has_any([usual_name(each) for each in carries], kin.names)
)

select dataset, class, cue_id, cutout_id
from fair
anti join fair as earlier
    on (earlier.dataset, earlier.class, earlier.cue_id) = (fair.dataset, fair.class, fair.cue_id)
    and earlier.cutout_id < fair.cutout_id
    and same_scene(earlier.perceptual_hash, fair.perceptual_hash);
