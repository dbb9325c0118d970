-- One row per dataset of $chosen_audits: its size, and the last day on which their judges ran.
select
    dataset,
    count(*) as images,
    (
        select max(runs.updated_at)::date
        from runs
        join judges on runs.claim = 'judge-' || judges.digest
        semi join query_table($chosen_audits) using (judge_id)
    ) as last_run
from dataset_images
semi join query_table($chosen_audits) using (dataset)
group by dataset
order by dataset;
