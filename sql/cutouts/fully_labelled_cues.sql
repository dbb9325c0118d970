-- The cues of $dataset that are classes with boxes, if every picture is known to hold or lack them.
select cue
from labelled_cues
join cues using (cue_id)
semi join (from labels where regions is not null) using (dataset, class)
where dataset = $dataset and (select bool_and(exhaustive) from dataset_images where dataset = $dataset);
