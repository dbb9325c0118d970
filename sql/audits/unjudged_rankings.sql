-- One row per ranking in $chosen_rankings that is large enough to audit and has no audit in
-- $chosen_audits. Another ranking of the same images, by any detector, stands in for it.
with idle as (
    from query_table($chosen_rankings) as ranked
    anti join query_table($chosen_audits) as audited
        on audited.dataset = ranked.dataset
        and audited.class = ranked.class
        and (audited.task = 'hallucination') = (ranked.task = 'hallucination')
)

select idle.*
from idle
join pool_sizes('idle') as sizes using (ranking_id)
where group_size(1, sizes.pool_size) > 0
order by ranking_id;
