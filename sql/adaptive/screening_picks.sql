-- The next pictures for each audit in `wanted`: the unseen ones that rank at the top for the most cues
-- among its best $share. Ties are broken by the picture's hash, so that classes share pictures.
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
