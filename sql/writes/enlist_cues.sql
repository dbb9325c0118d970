-- Add the pairs in $classes and $cues to the lists, and count those that were not there.
create or replace temp table offered as
select distinct pairs.class, cues.cue_id
from (select unnest($classes) as class, unnest($cues) as cue) as pairs
join cues using (cue);

delete from class_cues
using offered
where $overrule
    and class_cues.state <> 'active'
    and class_cues.class = offered.class
    and class_cues.cue_id = offered.cue_id;

insert into class_cues
select class, cue_id, $origin, if($reason::varchar is null, 'active', 'rejected'), $reason
from offered
anti join class_cues using (class, cue_id);
