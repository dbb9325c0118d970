-- The audits in $chosen_audits whose model also has one with the default prompts on the same pool.
select audit_id, prompt_set
from query_table($chosen_audits)
semi join (from query_table($chosen_audits) where prompt_set = 'default')
    using (judge_id, dataset, class, task, negatives)
where prompt_set <> 'default'
