-- One row per cut-out of $cue that may go into a training set, and whether it `carries` the class. Those
-- of $dataset come from the $spare images. The user's own are divided by hash, as pictures are.
with spare as (select unnest($spare::integer[]) as image_id),

offered as (
    select cutout_id, $class as class, $labelled_as::varchar as labelled_as
    from stored_cutouts as stored
    join cues using (cue_id)
    left join images as origin on origin.content_hash = coalesce(stored.cut_from, stored.content_hash)
    where cue = $cue
        and cutout_id not in $kept::integer[]
        and coalesce(stored.dataset, $dataset) = $dataset
        and if(
            origin.image_id is null,
            not is_fresh(salt_of(coalesce(stored.cut_from, stored.content_hash))),
            origin.image_id in (from spare)
        )
)

select cutout_id, carries from with_contents('offered');
