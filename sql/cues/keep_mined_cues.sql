-- Add the words in the table $words to the list of the class $name. A listed word keeps its state.
insert into class_cues (class, cue_id, origin, state, reason)
select $name, cue_id, $origin, if(reason is null, 'active', 'rejected'), reason
from query_table($words)
join cues using (cue)
anti join (from class_cues where class = $name) using (cue_id);

update class_cues
set
    auc = mined.auc,
    score_present = mined.score_present,
    score_absent = mined.score_absent,
    inside = mined.inside
from query_table($words) as mined
join cues using (cue)
where class_cues.class = $name and class_cues.cue_id = cues.cue_id;
