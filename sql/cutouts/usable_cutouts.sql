-- One row per (dataset, class, cue_id) of the named table and cut-out that may be pasted for it: the
-- user's own and the dataset's, if they are checked and do not carry the class.
create or replace macro usable_cutouts(asked) as table
with passed as (
    select
        wanted.dataset, wanted.class, wanted.cue_id, stored.cutout_id, stored.image_id, stored.carries,
        [stored.x0, stored.y0, stored.x1, stored.y1] as box
    from (select distinct dataset, class, cue_id from query_table(asked)) as wanted
    join stored_cutouts as stored
        on stored.cue_id = wanted.cue_id and coalesce(stored.dataset, wanted.dataset) = wanted.dataset
    where stored.cutout_id in (select cutout_id from cutouts where checked_by is not null)
)

select dataset, class, cue_id, cutout_id from free_of_class('passed')

union all

select dataset, class, cue_id, cutout_id
from passed
where image_id is null and not list_contains([usual_name(each) for each in carries], usual_name(class));
