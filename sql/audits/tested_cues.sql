-- One row per cue that counts in an audit. One that was judged and then removed still counts,
-- so that pruning the list cannot buy significance. Of an adaptive audit only the survivors count,
-- once its screening is done.
create or replace view tested_cues as
select
    audits.audit_id, rankings.dataset, rankings.class, rankings.task, rankings.negatives,
    cues.cue, class_cues.state <> 'active' as removed, audits.k, len(audits.questions) as prompts,
    audits.ranking_id, rankings.detector_id, audits.judge_id, cues.cue_id, cues.salt as cue_salt,
    audits.adaptive
from audits
join rankings using (ranking_id)
join audit_cues using (audit_id)
join class_cues using (class, cue_id)
join cues using (cue_id)
left join (select audit_id, true as screening from unscreened_audits) using (audit_id)
where (class_cues.state = 'active' or audit_cues.judged)
    and (not audits.adaptive or audit_cues.survived or screening);
