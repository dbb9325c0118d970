-- One row per audit: whether it is finished, pending, too small or has no cues.
create or replace view audit_states as
with progress as (
    select
        audit_id, class,
        count(*) as tested, count_if(ranked) as ranked, count_if(complete) as complete
    from cue_progress('tested_cues')
    group by audit_id, class
)

select
    pools.audit_id, pools.dataset, pools.class, pools.task, pools.negatives, pools.model,
    pools.detector, pools.prompt_set, pools.pool_size,
    coalesce(
        pools.skipped,
        case when progress.complete = progress.tested then 'finished' else 'pending' end
    ) as state,
    coalesce(progress.tested, 0) as cues_tested,
    coalesce(progress.ranked, 0)::bigint as cues_scored,
    coalesce(progress.complete, 0)::bigint as cues_complete,
    pools.cues_uncovered
from audit_pools as pools
left join progress using (audit_id, class);
