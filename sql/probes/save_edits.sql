-- Keep the rows of `new_edits` that are not there yet.
insert into edits by name
from new_edits
anti join edits using (ranking_id, cue_id, experiment, image_id);
