-- The rows of usable_pastes with each judge_id of the named table, unless the picture could not be made
-- for that judge, or the judge may have been trained on the background or the cut-out.
create or replace macro pastes_for(asked) as table
select own.judge_id, usable_pastes.*
from (select distinct judge_id from query_table(asked)) as own
cross join usable_pastes
anti join lost_pastes using (judge_id, paste_id)
anti join trained_on using (judge_id, image_id)
anti join (select judge_id, image_id as donor_id from trained_on) using (judge_id, donor_id)
anti join training_cutouts as trained
    on trained.cutout_id = usable_pastes.cutout_id and trained.last_judge_id < own.judge_id;
