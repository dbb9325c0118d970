-- One row per task: the label of its pool's images, and whether the object is blacked out.
create or replace view tasks as
select task, present, blacks_out
from (
    values ('recognition', true, false), ('hallucination', false, false), ('masked', true, true)
) as known(task, present, blacks_out);
