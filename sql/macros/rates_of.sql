-- One row per audit, for a table shaped like tested_cues, with a list of its cues' figures.
-- `lead` is a gap as a count of yeses, which compares exactly.
create or replace macro rates_of(tested) as table
with measured as (
    select
        sides.*, cues.cue, cues.salt,
        case when complete then top.yes end as yes_with,
        case when complete then bottom.yes end as yes_without
    from sides_of(tested) as sides
    join cues using (cue_id)
)

select
    audit_id, class, prompts, pool_size, k,
    bool_and(complete) as finished,
    list({
        cue: cue, salt: salt, removed: removed, complete: complete, erased_by: erased_by,
        top: top, bottom: bottom,
        lead: yes_with - yes_without,
        rate_with: yes_with / (k * prompts),
        rate_without: yes_without / (k * prompts),
        standard_error: sqrt(
            padded_variance(yes_with / prompts, top.squares / prompts ** 2, k, 0)
            + padded_variance(yes_without / prompts, bottom.squares / prompts ** 2, k, 0)
        ),
        folds: [
            {
                inside: fold_gap(top.members, bottom.members, fold, true),
                outside: round(fold_gap(top.members, bottom.members, fold, false), 9)
            }
            for fold in range(5)
        ]
    }) as cues
from measured
group by audit_id, class, prompts, pool_size, k;
