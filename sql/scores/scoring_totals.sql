-- One row per dataset, task and detector: its scores. Leaves each ranking's in `ranked`.
create or replace temp table ranked as from ranking_progress;

select
    dataset, task, negatives, detector,
    count(*) as classes,
    count(*) filter (scores_done < scores_wanted) as classes_pending,
    sum(scores_done) as scores_done,
    sum(scores_wanted) as scores_wanted
from ranked
group by dataset, task, negatives, detector
order by dataset, task, negatives, detector;
