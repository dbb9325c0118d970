-- One row per dataset, task and detector of $progress, a table of ranking_progress.
select
    dataset, task, negatives, detector,
    count(*) as classes,
    count(*) filter (scores_done < scores_wanted) as classes_pending,
    sum(scores_done) as scores_done,
    sum(scores_wanted) as scores_wanted
from query_table($progress)
group by dataset, task, negatives, detector
order by dataset, task, negatives, detector;
