-- Take out of scope each audit whose model has one with the default prompts on the same pool, and
-- name the prompt sets that went.
create or replace temp table prompt_experiments as
select audit_id, prompt_set
from chosen_audits
semi join (from chosen_audits where prompt_set = 'default')
    using (judge_id, dataset, class, task, negatives)
where prompt_set <> 'default';

delete from chosen_audits where audit_id in (select audit_id from prompt_experiments);

delete from chosen_cues where audit_id in (select audit_id from prompt_experiments);

select distinct prompt_set from prompt_experiments order by prompt_set;
