-- One row per row of a table of supported_cues whose cue is not there: what its top group does show.
--
-- `named_instead` has the witness's three commonest names for the detector's boxes. `labelled_instead` has
-- up to three classes that are labelled much more often in the top group than in the bottom group.
create or replace macro shown_instead(supported) as table
with not_there as (
    from query_table(supported) where is_checked and not is_there
),

witnessed as (
    select audit_id, class, witness_name as thing, count(*) as pictures, count(*) as excess, true as is_named
    from top_pictures('not_there')
    where by_label is null and not shows and witness_name is not null
    group by audit_id, class, witness_name
),

both_groups as (
    select
        audit_id, class, dataset, cue, k,
        unnest(top_members || bottom_members) as member,
        unnest(range(2 * k)) < k as in_top
    from not_there
),

labelled as (
    select
        own.audit_id, own.class, labels.class as thing,
        count(*) filter (in_top) as pictures,
        pictures - count(*) filter (not in_top) as excess,
        false as is_named
    from both_groups as own
    join labels on labels.dataset = own.dataset and labels.image_id = member.image_id
    where labels.present and labels.class <> own.class and usual_name(labels.class) <> usual_name(own.cue)
    group by own.audit_id, own.class, labels.class, own.k
    having excess >= own.k / 5
),

commonest as (
    select *, printf('%s (%d)', thing, pictures) as entry
    from (from witnessed union all from labelled)
    qualify row_number() over (partition by audit_id, class, is_named order by excess desc, thing) <= 3
)

select
    audit_id, class,
    string_agg(entry, ', ' order by pictures desc, thing) filter (is_named) as named_instead,
    string_agg(entry, ', ' order by pictures desc, thing) filter (not is_named) as labelled_instead
from commonest
group by audit_id, class;
