-- One row per image in the pool of each ranking that the named table mentions.
create or replace macro pool_images(chosen) as table
with pools as not materialized (
    select distinct ranking_id, dataset, class, task, negatives from query_table(chosen)
),

labelled as (
    select
        pools.ranking_id, pools.dataset, pools.class, pools.negatives, stated.image_id,
        stated.alteration
    from pools
    join task_labels as stated using (dataset, class, task)

    union all

    -- An exhaustive image lacks every class that it has no label for.
    select pools.ranking_id, pools.dataset, pools.class, pools.negatives, listed.image_id, ''
    from pools
    join tasks using (task)
    join dataset_images as listed on listed.dataset = pools.dataset and listed.exhaustive
    anti join labels
        on labels.dataset = pools.dataset
        and labels.class = pools.class
        and labels.image_id = listed.image_id
    where not tasks.present
),

related as (
    select distinct pools.ranking_id, pools.class, labels.image_id
    from pools
    join classes as own on own.dataset = pools.dataset and own.class = pools.class
    join classes as sibling
        on sibling.dataset = own.dataset and sibling.supercategory = own.supercategory
    join labels on labels.dataset = sibling.dataset and labels.class = sibling.class
    where pools.negatives = 'related' and labels.present
),

resembling as (
    select pools.ranking_id, pools.class, labels.image_id
    from pools
    join tasks using (task)
    join lookalikes using (class)
    join labels on labels.dataset = pools.dataset and labels.class = lookalikes.lookalike
    where labels.present and not tasks.present
),

-- Augmented copies of one original count once.
originals as (
    select
        labelled.ranking_id, labelled.dataset, labelled.class,
        arg_min(labelled.image_id, images.salt) as image_id,
        arg_min(labelled.alteration, images.salt) as alteration,
        min(images.salt) as salt
    from labelled
    join dataset_images as listed
        on listed.dataset = labelled.dataset and listed.image_id = labelled.image_id
    join images on images.image_id = labelled.image_id
    left join related
        on related.ranking_id = labelled.ranking_id
        and related.class = labelled.class
        and related.image_id = labelled.image_id
    where listed.problem is null
        and labelled.alteration is not null
        and (labelled.negatives = 'all' or related.image_id is not null)
    group by labelled.ranking_id, labelled.dataset, labelled.class, listed.original_id
)

select ranking_id, dataset, class, image_id, alteration, salt
from originals
anti join exclusions using (dataset, class, image_id)
anti join resembling using (ranking_id, class, image_id);
