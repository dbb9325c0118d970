-- One row per cue of a table shaped like tested_cues: whether it is ranked, and fully answered.
create or replace macro cue_progress(tested) as table
select
    audit_id, class, cue_id,
    count(image_id) > 0 as ranked,
    is_complete(count(yes), k) as complete
from member_answers(tested)
group by audit_id, class, cue_id, k;
