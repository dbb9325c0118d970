-- One row per listed cue of a table shaped like tested_cues, with every figure that is known of it.
-- What depends on all the cues is null until the audit is finished.
--
-- Each step is read once and by the next alone. So DuckDB computes only the columns that a query
-- asks for, and a filter on `class` reaches the scans.
create or replace macro cue_statistics(tested) as table
with answered as (from member_answers(tested)),

per_cue as (from cue_tallies('answered')),

per_audit as (from audit_tallies('per_cue')),

audited as (
    select
        audit_id, class, prompts, pool_size, k, finished, maxima,
        len(cues) as cues_tested,
        [cue for cue in cues if not cue.removed] as listed,
        -- The smaller of the two stands, so that pruning the list cannot raise it.
        round(least(held_out_difference(cues), held_out_difference(listed)) / prompts, 12)
            as held_out_gap,
        -- The true best cue is under its own upper bound, so the highest holds for all at once.
        list_max([
            interval_end(cue.yes_difference / (k * prompts), k, cue.standard_error, 1.96)
            for cue in cues
        ]) as gap_at_most,
        list_min([{behind: -cue.yes_difference, cue: cue.cue} for cue in listed]).cue as best_cue
    from permutation_maxima('per_audit')
),

listed_cues as (
    select * exclude (listed), unnest(listed) as own from audited
)

select
    scopes.dataset, listed_cues.class, scopes.task, scopes.model, scopes.detector, own.cue,
    listed_cues.k, own.rate_with, own.rate_without,
    own.yes_difference / (listed_cues.k * prompts) as gap,
    own.complete,
    interval_end(gap, listed_cues.k, own.standard_error, -1.96) as ci_low,
    interval_end(gap, listed_cues.k, own.standard_error, 1.96) as ci_high,
    case when finished then permutation_p(own.yes_difference, maxima) end as p_adjusted,
    list_avg(maxima) / (listed_cues.k * prompts) as chance_gap,
    held_out_gap, gap_at_most, own.standard_error,
    own.top.score as score_with,
    own.bottom.score as score_without,
    own.top.unclear + own.bottom.unclear as unclear,
    own.top.size as size_with,
    own.bottom.size as size_without,
    case when own.bottom is not null then distinct_scenes(own.top.perceptual_hashes) end
        as scenes_with,
    distinct_scenes(own.bottom.perceptual_hashes) as scenes_without,
    own.erased_by, pool_size, scopes.excluded, cues_tested, prompts, finished,
    scopes.negatives, scopes.prompt_set, listed_cues.audit_id,
    finished and own.cue = best_cue as is_best
from listed_cues
join audit_scopes as scopes using (audit_id, class);
