-- One row per audit of a table shaped like audit_scopes and picture whose right answer is the
-- opposite of its pool's, with whether the audit's questions about it are all answered.
create or replace macro other_kind_images(scopes) as table
with pictures as (
    select audited.audit_id, audited.judge_id, audited.questions, truth.*, images.salt
    from query_table(scopes) as audited
    join tasks using (task)
    join known_labels(scopes) as truth using (dataset, class)
    join images using (image_id)
    semi join image_files using (dataset, image_id)
    anti join exclusions using (dataset, class, image_id)
    anti join trained_on using (judge_id, image_id)
    where truth.present <> (tasks.present and not tasks.blacks_out)
),

replies as (
    select asked.audit_id, readings.image_id, count(*) as answered
    from (select *, unnest(questions) as question from query_table(scopes)) as asked
    join readings using (judge_id, class, question)
    where readings.alteration = ''
    group by asked.audit_id, readings.image_id
)

select
    audit_id, dataset, image_id, salt,
    coalesce(replies.answered = len(pictures.questions), false) as complete
from pictures
left join replies using (audit_id, image_id);
