-- One row per ranked class: the text by which a detector looks for the class itself.
create or replace view own_names as
select ranked.class, coalesce(phrases.cue_id, cues.cue_id) as cue_id
from (select distinct class from rankings) as ranked
left join phrases using (class)
left join cues on cues.cue = ranked.class;
