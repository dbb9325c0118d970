-- One row per judge and picture that was written to a training set before the judge was first asked.
create or replace view trained_on as
select judges.judge_id, training_images.image_id
from judges
join training_images on judges.judge_id > training_images.last_judge_id;
