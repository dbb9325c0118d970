-- One row per picture in the temporary table `sightings` that $judge has not been asked about.
select
    image_id, files.folder, files.image, files.content_hash, '' as alteration,
    null::varchar as recipe, files.width, files.height, lacking.texts
from (
    select image_id, min(dataset) as dataset, list_sort(list_distinct(list(question))) as texts
    from sightings
    anti join (from judgments where judge_id = $judge and alteration = '') using (image_id, question)
    group by image_id
) as lacking
join image_files as files using (dataset, image_id)
order by image_id
