-- Mark the cues of $classes whose groups are fully judged.
update audit_cues
set judged = true
from (
    with unmarked as (
        from tested_cues
        semi join (from audit_cues where not judged) using (audit_id, cue_id)
        where class in $classes
    )

    select audit_id, cue_id from cue_progress('unmarked') where complete
) as complete
where audit_cues.audit_id = complete.audit_id and audit_cues.cue_id = complete.cue_id;
