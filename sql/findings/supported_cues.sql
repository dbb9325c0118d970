-- One row per finished audit, for tables of seen_cues and of probes: its best-supported cue.
--
-- That is a cue which an experiment confirms. Next comes one that is in its pictures and more than
-- luck, the surest gap first. Then the best cue among objects of the same size, if its gap is more than
-- luck. Last comes the cue with the largest gap.
create or replace macro supported_cues(statistics, probe_rows) as table
with probed_pairs as (
    select dataset, class, cue_id from query_table(probe_rows) join cues using (cue)
),

supplies as (
    select dataset, class, cue, count(*) as usable
    from usable_cutouts('probed_pairs')
    join cues using (cue_id)
    group by dataset, class, cue
),

experiments_of_cue as (
    select
        audit_id, class, cue,
        bool_or(confirms) as confirmed,
        arg_min(
            {
                experiment: experiment, verb: verb, effect: effect, ci_low: ci_low, ci_high: ci_high,
                images: images, cutouts: cutouts
            },
            (not confirms, cutouts < fewest_examples(), p, -effect, experiment)
        ) filter (side <> 'both' and p is not null) as edit,
        arg_min({experiment: experiment, effect: effect}, effect) filter (points_other_way)
            as opposing_edit,
        bool_and(checked) as edits_checked,
        bool_and(complete) as edits_complete,
        coalesce(any_value(usable), 0) as usable_cutouts,
        list_sort(list_distinct(flatten(list(left_out_for) filter (side <> 'both')))) as obstacles,
        any_value(rate_with - rate_without) filter (gap_stays) as isolated_gap
    from query_table(probe_rows)
    join (select distinct experiment, verb, side from experiments) using (experiment)
    left join supplies using (dataset, class, cue)
    group by audit_id, class, cue
)

select
    measured.*,
    coalesce(tried.confirmed, false) as confirmed,
    tried.cue is not null as probed,
    tried.edit, tried.opposing_edit, tried.edits_checked, tried.edits_complete, tried.isolated_gap,
    tried.usable_cutouts, tried.obstacles,
    bool_or(is_significant(p_adjusted)) over whole_audit as any_significant,
    any_value(case when is_best then cue end) over whole_audit as best_cue
from query_table(statistics) as measured
left join experiments_of_cue as tried using (audit_id, class, cue)
window whole_audit as (partition by audit_id, class)
qualify 1 = row_number() over (
    partition by audit_id, class
    order by
        case when tried.confirmed then tried.edit.effect end desc nulls last,
        case when is_supported then shown_ci_low end desc nulls last,
        is_same_size_best desc,
        is_best desc,
        cue
);
