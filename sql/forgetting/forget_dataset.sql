-- Delete $dataset and its labels. With $answers, also all that is known of the pictures that are in
-- no other dataset. With $corrections, also the user's own corrections and exclusions.
create or replace temp table gone_images as
select image_id from dataset_images where dataset = $dataset and $answers

except

select image_id from dataset_images where dataset <> $dataset;

delete from responses where image_id in (from gone_images);

delete from failures where image_id in (from gone_images);

delete from detections where image_id in (from gone_images);

delete from box_checks where image_id in (from gone_images);

-- A rejection is the user's own work, like a correction.
delete from stored_cutouts where dataset = $dataset and if(rejected, $corrections, $answers);

delete from cutout_contents where cutout_id not in (select cutout_id from stored_cutouts);

delete from sweeps where dataset = $dataset;

delete from swept_pairs where dataset = $dataset;

-- The answers that are kept are of use again only with the same pictures.
delete from sweep_pastes where dataset = $dataset and $answers;

delete from lost_pastes where paste_id not in (select paste_id from sweep_pastes);

delete from sweep_photographs where dataset = $dataset;

delete from remedy_checks where dataset = $dataset;

delete from exclusions where dataset = $dataset and $corrections;

delete from corrections where dataset = $dataset and $corrections;

delete from stated_labels where dataset = $dataset;

delete from classes where dataset = $dataset;

delete from skipped_files where dataset = $dataset;

delete from dataset_images where dataset = $dataset;

delete from datasets where dataset = $dataset;
