-- The rows of a plan, for a table of dataset, image_id, alteration and the `texts` that are lacking.
create or replace macro jobs_for(lacking_texts) as table
select
    lacking.image_id, files.folder, files.image, files.content_hash, lacking.alteration,
    altered.recipe, files.width, files.height, lacking.texts
from query_table(lacking_texts) as lacking
join image_files as files using (dataset, image_id)
left join recipes(lacking_texts) as altered using (image_id, alteration);
