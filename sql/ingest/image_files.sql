-- One row per readable image of a dataset: where its file is.
create or replace view image_files as
select
    listed.dataset, listed.image_id, datasets.folder, listed.image, images.content_hash,
    images.width, images.height
from dataset_images as listed
join datasets using (dataset)
join images using (image_id)
where listed.problem is null;
