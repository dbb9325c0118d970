-- One row per row of a table of supported_cues whose cue is not there: up to three things that its top
-- group does show, with how many pictures show each.
--
-- Those are the witness's names for the detector's boxes. Where labels did the check, they are the
-- classes that are labelled much more often in the top group than in the bottom group.
create or replace macro shown_instead(supported) as table
with not_there as (
    from query_table(supported) where is_checked and not is_there
),

witnessed as (
    select audit_id, class, witness_name as thing, count(*) as pictures, count(*) as excess
    from top_pictures('not_there')
    where by_label is null and not shows and witness_name is not null
    group by audit_id, class, witness_name
    having count(*) >= 2
),

both_groups as (
    select
        audit_id, class, dataset, cue, k,
        unnest(top_members || bottom_members) as member,
        unnest(range(2 * k)) < k as in_top
    from not_there
    anti join witnessed using (audit_id, class)
),

labelled as (
    select
        own.audit_id, own.class, labels.class as thing,
        count(*) filter (in_top) as pictures,
        pictures - count(*) filter (not in_top) as excess
    from both_groups as own
    join labels on labels.dataset = own.dataset and labels.image_id = member.image_id
    where labels.present and labels.class <> own.class and usual_name(labels.class) <> usual_name(own.cue)
    group by own.audit_id, own.class, labels.class, own.k
    having excess >= own.k / 10
)

select audit_id, class, list({thing: thing, pictures: pictures} order by excess desc, thing)[:3] as things
from (from witnessed union all from labelled)
group by audit_id, class;
