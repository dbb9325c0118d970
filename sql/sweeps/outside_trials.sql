-- One row per unedited photograph that shows the cue and not the class, for the pairs of a table shaped
-- like swept_pairs that reached the last stage.
create or replace macro outside_trials(pairs) as table
select own.*, image_id, '' as alteration
from query_table(pairs) as own
join sweep_photographs using (dataset, class, cue_id)
semi join image_files using (dataset, image_id)
anti join trained_on using (judge_id, image_id)
anti join (from stored_cutouts where rejected) using (image_id, cue_id)
anti join (select dataset, class as labelled_as, image_id from labels where present)
    using (dataset, labelled_as, image_id)
where stage = 'confirm';
