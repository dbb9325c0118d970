-- Up to $most labelled pictures of $dataset with the class, and as many without, about which $judge has
-- answered the $question. They are chosen by hash, and not by the answer.
with asked as (select $dataset as dataset, $labelled_as::varchar as class)

select image_id, present
from training_labels('asked')
join image_files using (dataset, image_id)
semi join (from responses where (judge_id, question, alteration) = ($judge, $question, '')) using (image_id)
anti join exclusions using (dataset, class, image_id)
anti join training_images using (image_id)
where not is_doubted
qualify row_number() over (partition by present order by content_hash) <= $most
order by content_hash;
