-- One row per model in $chosen_audits and pool in scope that an earlier model was audited on and it
-- was not: the earlier audit, as the later model would have it.
with earlier as (
    from audit_scopes semi join query_table($chosen_rankings) using (ranking_id)
),

models as (
    select distinct judge_id, model from query_table($chosen_audits)
)

select earlier.* replace (models.judge_id as judge_id, models.model as model)
from earlier
join models on models.judge_id > earlier.judge_id
anti join query_table($chosen_audits) as own
    on own.judge_id = models.judge_id
    and own.dataset = earlier.dataset
    and own.class = earlier.class
    and own.task = earlier.task
    and own.negatives = earlier.negatives
where earlier.prompt_set = coalesce($prompt_set, earlier.prompt_set)
qualify 1 = row_number() over (
    partition by models.judge_id, earlier.dataset, earlier.class, earlier.task, earlier.negatives
    order by earlier.prompt_set <> 'default', earlier.audit_id desc
)
order by earlier.audit_id;
