-- The rows of a table of audit_tallies, each with its judged images sorted by the object's area
-- into `strata` of about ten. There are none where under half of the images have an area.
--
-- An image's `excess` is its yes-count minus its stratum's mean. Its `slot` is its index in the
-- concatenated strata, and `slots` maps each image's position to its slot.
create or replace macro size_strata(tallied_audits) as table
with counted as (
    select
        *,
        list_sort([
            {area: image.area, position: image.position, yes: image.yes} for image in images
        ]) as by_size,
        case
            when finished and 2 * list_count([image.area for image in images]) >= len(images)
                then greatest(1, round(len(images) / 10))::bigint
        end as strata_wanted
    from query_table(tallied_audits)
),

-- Within a stratum the images go back into hash order.
cut as (
    select
        *,
        [
            list_sort([
                {position: by_size[place].position, yes: by_size[place].yes}
                for place in generate_series(
                    (stratum - 1) * len(by_size) // strata_wanted + 1,
                    stratum * len(by_size) // strata_wanted
                )
            ])
            for stratum in range(1, strata_wanted + 1)
        ] as members_by_stratum
    from counted
),

averaged as (
    select
        *,
        [list_avg([image.yes for image in stratum]) for stratum in members_by_stratum] as means
    from cut
)

select
    * exclude (by_size, strata_wanted, members_by_stratum, means),
    list_transform(members_by_stratum, lambda stratum, number: {
        excesses: [image.yes - means[number] for image in stratum],
        size: len(stratum),
        variance: list_var_samp([image.yes for image in stratum])
    }) as strata,
    list_grade_up([image.position for image in flatten(members_by_stratum)]) as slots,
    flatten(list_transform(members_by_stratum, lambda stratum, number: [number for image in stratum]))
        as stratum_of_slot
from averaged;
