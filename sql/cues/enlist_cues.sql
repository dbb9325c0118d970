-- Add the pairs in $classes and $cues to the lists, and count those that were not there.
create or replace temp table enlisted as
select distinct pairs.class, cues.cue_id
from (select unnest($classes) as class, unnest($cues) as cue) as pairs
join cues using (cue);

delete from class_cues
using enlisted
where $overrule
    and class_cues.state <> 'active'
    and class_cues.class = enlisted.class
    and class_cues.cue_id = enlisted.cue_id;

insert into class_cues (class, cue_id, origin, state, reason)
select class, cue_id, $origin, if($reason::varchar is null, 'active', 'rejected'), $reason
from enlisted
anti join class_cues using (class, cue_id);
