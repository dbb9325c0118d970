-- One row per image that is in no pool because its file cannot be used.
create or replace view skipped_images as
select dataset, image, problem from skipped_files

union all

select dataset, image, problem from dataset_images where problem is not null;
