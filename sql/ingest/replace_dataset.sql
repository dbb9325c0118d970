-- Make $dataset exactly what the tables $records, $labels, $classes and $skips say.
-- Detections, judgments, exclusions and corrections belong to pictures, so they all stay.

-- Files with the same content are one image. A group's copies point at one original.
create or replace temp table merged as
with per_image as (
    select
        image_id,
        list_sort(list_distinct(list(image))) as paths,
        arg_min(url, image) as url,
        -- A picture that is in the training split at all may have been trained on.
        if(bool_or(split = 'train'), 'train', arg_min(split, (image, split))) as split,
        min(source_group) as source_group,
        count(*) filter (exhaustive) as exhaustive_records
    from query_table($records)
    group by image_id
)

select
    *,
    if(source_group is null, image_id, min(image_id) over (partition by source_group)) as original_id
from per_image;

-- In an exhaustive record, a class with no label is absent. When the records of one
-- image disagree, the class is unknown.
create or replace temp table agreed as
select
    labels.class, records.image_id,
    case
        when not bool_or(labels.present) then false
        when bool_and(labels.present)
            and count(distinct record) filter (records.exhaustive) = merged.exhaustive_records
            then true
    end as present,
    arg_min(labels.label, labels.erasure) as chosen_label
from query_table($labels) as labels
join query_table($records) as records using (record)
join merged using (image_id)
group by labels.class, records.image_id, merged.exhaustive_records;

insert or replace into datasets (dataset, source, format, folder)
values ($dataset, $source, $format, $folder);

delete from dataset_images where dataset = $dataset;
insert into dataset_images (
    dataset, image_id, image, other_paths, url, split, original_id, exhaustive
)
select
    $dataset, image_id, paths[1], paths[2:], url, split, original_id, exhaustive_records > 0
from merged
order by image_id;

delete from classes where dataset = $dataset;
insert into classes (dataset, class, supercategory)
select $dataset, class, supercategory from query_table($classes);

delete from skipped_files where dataset = $dataset;
insert into skipped_files (dataset, image, problem)
select distinct $dataset, image, problem from query_table($skips);

-- Only the labels that changed are written, as their masks are most of the file.
create or replace temp table wanted_labels as
select agreed.class, agreed.image_id, agreed.present, agreed.chosen_label, new_labels.erasure
from agreed
left join query_table($labels) as new_labels on new_labels.label = agreed.chosen_label;

delete from stated_labels as labels
where dataset = $dataset and not exists (
    from wanted_labels as wanted
    where wanted.class = labels.class
        and wanted.image_id = labels.image_id
        and wanted.present is not distinct from labels.present
        and wanted.erasure is not distinct from labels.erasure
);

insert into stated_labels (dataset, class, image_id, present, area, erased_by, erasure, regions)
select
    $dataset, wanted.class, wanted.image_id, wanted.present,
    new_labels.area, new_labels.erased_by, new_labels.erasure, new_labels.regions
from (
    from wanted_labels anti join (from stated_labels where dataset = $dataset)
        using (class, image_id)
) as wanted
left join query_table($labels) as new_labels on new_labels.label = wanted.chosen_label;
