-- One row per audit, for a table of cue_tallies: a list of its cues with their rates.
-- `yes_difference` is the gap as a count of yeses, so that comparing two has no rounding error.
create or replace macro audit_tallies(tallied_cues) as table
with measured as (
    select
        tallied.*, cues.cue, cues.salt,
        case when complete then top.yes end as yes_with,
        case when complete then bottom.yes end as yes_without
    from query_table(tallied_cues) as tallied
    join cues using (cue_id)
)

select
    audit_id, class, prompts, pool_size, k,
    bool_and(complete) as finished,
    list({
        cue: cue, salt: salt, removed: removed, complete: complete, erased_by: erased_by,
        top: top, bottom: bottom,
        yes_difference: yes_with - yes_without,
        rate_with: yes_with / (k * prompts),
        rate_without: yes_without / (k * prompts),
        standard_error: sqrt(
            padded_variance(yes_with / prompts, top.squares / prompts ** 2, k, 0)
            + padded_variance(yes_without / prompts, bottom.squares / prompts ** 2, k, 0)
        ),
        folds: [
            {
                inside: fold_difference(top.members, bottom.members, fold, true),
                outside: round(fold_difference(top.members, bottom.members, fold, false), 9)
            }
            for fold in range(5)
        ]
    }) as cues
from measured
group by audit_id, class, prompts, pool_size, k;
