-- One row per reason for which images are kept out of the pools in $chosen_rankings.
with reasons as (
    select dataset, 'excluded from ' || class as reason, image
    from excluded_images
    semi join query_table($chosen_rankings) using (dataset, class)

    union all

    select dataset, 'relabelled for ' || class as reason, image
    from relabelled_images
    semi join query_table($chosen_rankings) using (dataset, class)

    union all

    -- What follows the colon is a library's wording, which differs from file to file.
    select dataset, 'skipped (' || split_part(problem, ':', 1) || ')' as reason, image
    from skipped_images
    semi join query_table($chosen_rankings) using (dataset)
)

select dataset, reason, list(image order by image) as images
from reasons
group by dataset, reason
order by dataset, reason;
