-- The rows of `audit_pools` for a table shaped like audit_scopes.
create or replace macro sized_audits(scopes) as table
with listed as (
    select audit_id, class, count(*) as cues
    from audit_cues
    join audits using (audit_id)
    join rankings using (ranking_id)
    join class_cues using (class, cue_id)
    where state = 'active'
    group by audit_id, class
),

offered as (
    select class, count(*) as cues from class_cues where state = 'active' group by class
)

select
    scoped.*,
    coalesce(sizes.pool_size, 0) as pool_size,
    coalesce(offered.cues, 0) - coalesce(listed.cues, 0) as cues_uncovered,
    case
        when group_size(1, coalesce(sizes.pool_size, 0)) = 0 then 'too_small'
        when listed.cues is null then 'no_cues'
    end as skip_code,
    replace(skip_code, '_', ' ') as skipped
from query_table(scopes) as scoped
left join pool_sizes(scopes) as sizes using (ranking_id, class)
left join listed using (audit_id, class)
left join offered using (class);
