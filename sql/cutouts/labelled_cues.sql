-- One row per dataset and cue that is itself a labelled class there.
create or replace view labelled_cues as
select classes.dataset, cues.cue_id, arg_min(classes.class, (classes.class <> cues.cue, classes.class)) as class
from classes
join cues on usual_name(classes.class) = usual_name(replace(cues.cue, '-', ' '))
group by classes.dataset, cues.cue_id;
