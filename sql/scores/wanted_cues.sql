-- One row per cue that a ranking needs scored: those of its class, and any that was removed but
-- still counts in one of its audits.
create or replace view wanted_cues as
select rankings.ranking_id, rankings.class, rankings.detector_id, class_cues.cue_id
from rankings
join class_cues using (class)
where class_cues.state = 'active'

union

select ranking_id, class, detector_id, cue_id from tested_cues;
