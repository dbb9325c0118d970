-- One row per audit in $chosen_audits whose groups have always been smaller than those at which an
-- earlier model was audited on the same pool, with the K that would match them.
with earlier as (
    select
        audit_id, judge_id, dataset, class, task, negatives, prompt_set,
        -- Beside the default prompts, another set is only an experiment.
        prompt_set <> 'default' and bool_or(prompt_set = 'default') over (
            partition by judge_id, dataset, class, task, negatives
        ) as is_experiment,
        coalesce(list_max(looks), k) // if(adaptive, $fresh_groups, 1) as asked_k
    from audit_scopes
),

own as (
    select *, list_max(looks || [k]) // if(adaptive, $fresh_groups, 1) as asked_k
    from sized_audits($chosen_audits)
),

wanted as (
    select own.audit_id, max(earlier.asked_k) as asked_k
    from own
    join earlier using (dataset, class, task, negatives)
    where earlier.judge_id <> own.judge_id
        and (earlier.judge_id < own.judge_id or earlier.audit_id < own.audit_id)
        and (not earlier.is_experiment or earlier.prompt_set = own.prompt_set)
        and group_size(earlier.asked_k, own.pool_size) > group_size(own.asked_k, own.pool_size)
    group by own.audit_id
)

select scopes.* replace (wanted.asked_k * if(adaptive, $fresh_groups, 1) as k)
from query_table($chosen_audits) as scopes
join wanted using (audit_id)
order by audit_id;
