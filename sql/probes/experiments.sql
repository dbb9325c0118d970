-- One row per experiment, and task and group whose pictures it edits.
create or replace view experiments as
select tasks.task, known.experiment, known.side
from (
    values
        ('erase', 'top', false),
        ('paste', 'bottom', false),
        ('isolate', 'top', true),
        ('isolate', 'bottom', true)
) as known(experiment, side, needs_object)
join tasks on not known.needs_object or (tasks.present and not tasks.blacks_out);
