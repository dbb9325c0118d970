-- For each audit in `wanted`, its number of unseen pictures: those at the top of the most of its
-- leading $share of cues. Ties go by hash alike for all classes, so that they share pictures.
with leaders as (
    from query_table($standings)
    qualify place <= greatest(2, ceil($share * count(*) over (partition by audit_id)))
),

valued as (
    select audit_id, image_id, alteration, salt, sum(is_top) as tops
    from query_table($ranks)
    anti join query_table($seen) using (audit_id, image_id)
    where $share = 1 or (audit_id, cue_id) in (select audit_id, cue_id from leaders)
    group by audit_id, image_id, alteration, salt
)

select audit_id, image_id, alteration
from valued
join wanted using (audit_id)
qualify row_number() over (partition by audit_id order by tops desc, salt, image_id) <= wanted.pictures
order by audit_id, image_id;
