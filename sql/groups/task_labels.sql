-- One row per label and task whose pool takes that label, with how the task alters the picture. The
-- alteration is null where the task needs a box or mask and the label has none.
create or replace view task_labels as
select
    labels.dataset, labels.class, tasks.task, labels.image_id, labels.area,
    case when tasks.blacks_out then labels.erasure else '' end as alteration,
    case when tasks.blacks_out then labels.erased_by end as erased_by
from labels
join tasks using (present);
