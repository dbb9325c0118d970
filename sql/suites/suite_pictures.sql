-- One row per picture of `suite_trials`, and how to make it.
with shown as (select image_id, alteration, min(dataset) as dataset from suite_trials group by all)

select dataset, image_id, folder, image, content_hash, alteration, recipe, width, height
from shown
join image_files using (dataset, image_id)
left join recipes_of('shown') using (dataset, image_id, alteration)
order by content_hash, alteration;
