create table training_images (image_id integer not null, last_judge_id integer not null);
comment on table training_images is 'One row per picture that has gone out in a training set.';
