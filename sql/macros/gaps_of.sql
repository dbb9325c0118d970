-- One row per listed cue of an audit, for a table shaped like tested_cues, or with `only_best`
-- one per finished audit. What depends on all the cues is null until the audit is finished.
create or replace macro gaps_of(tested, only_best) as table
with audited as (
    select
        audit_id, class, prompts, pool_size, k, finished, lucky_leads,
        len(cues) as cues_tested,
        list_filter(cues, lambda cue: not cue.removed) as listed,
        -- The smaller of the two stands, so that pruning the list cannot raise it.
        round(least(held_out(cues), held_out(listed)) / prompts, 12) as held_out_gap,
        -- The true best cue is under its own upper bound, so the highest holds for all at once.
        list_max([
            interval_end(cue.lead / (k * prompts), k, cue.standard_error, 1.96) for cue in cues
        ]) as gap_at_most,
        list_min([{behind: -cue.lead, cue: cue.cue} for cue in listed]).cue as best_cue
    from luck_of(tested)
),

per_cue as (
    select
        * exclude (listed),
        unnest([cue for cue in listed if not only_best or (finished and cue.cue = best_cue)]) as own
    from audited
)

select
    scopes.dataset, per_cue.class, scopes.task, scopes.model, scopes.detector, own.cue, per_cue.k,
    own.rate_with, own.rate_without,
    own.lead / (per_cue.k * prompts) as gap,
    own.complete,
    interval_end(gap, per_cue.k, own.standard_error, -1.96) as ci_low,
    interval_end(gap, per_cue.k, own.standard_error, 1.96) as ci_high,
    case when finished then
        (1 + len([lucky for lucky in lucky_leads if lucky >= own.lead])) / (1 + len(lucky_leads))
    end as p_adjusted,
    list_avg(lucky_leads) / (per_cue.k * prompts) as chance_gap,
    held_out_gap, gap_at_most, own.standard_error,
    own.top.score as score_with,
    own.bottom.score as score_without,
    own.top.unclear + own.bottom.unclear as unclear,
    own.top.size as size_with,
    own.bottom.size as size_without,
    case when own.bottom is not null then distinct_scenes(own.top.looks) end as scenes_with,
    distinct_scenes(own.bottom.looks) as scenes_without,
    own.erased_by, pool_size, scopes.excluded, cues_tested, prompts, finished,
    scopes.negatives, scopes.prompt_set, per_cue.audit_id
from per_cue
join audit_scopes as scopes using (audit_id, class);
