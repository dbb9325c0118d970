-- One row per listed cue of a table of member_answers, with every figure that is known of it.
-- Figures that depend on all the cues are null until the audit is finished.
--
-- Each step is read only by the next one. So DuckDB computes only the columns that a query
-- asks for, and a filter on `class` reaches the scans.
create or replace macro answer_statistics(answered_members) as table
with per_cue as (from cue_tallies(answered_members)),

per_audit as (from audit_tallies('per_cue')),

with_luck as (from permutation_maxima('per_audit')),

with_strata as (from size_strata('with_luck')),

with_sizes as (from same_size_figures('with_strata')),

with_totals as (from audit_figures('with_sizes')),

unnested as (
    select *, unnest(listed) as own, generate_subscripts(listed, 1) as number from with_totals
),

listed_cues as (select *, listed_same_size[number] as same_size from unnested)

select
    scopes.dataset, listed_cues.class, scopes.task, scopes.model, scopes.detector, own.cue,
    listed_cues.k, own.rate_with, own.rate_without,
    own.yes_difference / (listed_cues.k * prompts) as gap,
    own.complete,
    interval_end(gap, listed_cues.k, own.standard_error, -z_95()) as ci_low,
    interval_end(gap, listed_cues.k, own.standard_error, z_95()) as ci_high,
    case when finished then p_at_look(
        own.yes_difference, maxima, gap * listed_cues.k / (listed_cues.k + 2) / own.standard_error,
        cues_tested, look
    ) end as p_adjusted,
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

    same_size.gap as same_size_gap,
    within_one(same_size.gap - z_95() * same_size.standard_error) as same_size_ci_low,
    within_one(same_size.gap + z_95() * same_size.standard_error) as same_size_ci_high,
    case when same_size is not null
        then p_at_look(same_size.z, same_size_maxima, same_size.z, cues_tested, look)
    end as same_size_p,
    look, scopes.seems_blind, scopes.relabelled, scopes.adaptive,
    own.top.trained + own.bottom.trained as trained,
    judges.samples, judges.refuses_logprobs,

    -- A gate corrects for many audits, so it needs a smaller p than the permutations can show.
    case when finished then look_penalty(look) * least(
        fine_p(own.yes_difference, maxima, pooled_z(own.top, own.bottom, listed_cues.k), cues_tested),
        case when same_size is not null
            then fine_p(same_size.z, same_size_maxima, same_size.z, cues_tested)
        end
    ) end as gate_p,

    -- The rest is for `findings`.
    finished and own.cue = best_cue as is_best,
    coalesce(own.cue = same_size_cue, false) as is_same_size_best,
    probed.cue is not null as is_probed,
    finished and coalesce(list_contains(rare_cues, own.cue), false) as may_be_rare,
    is_best or is_same_size_best or is_probed or may_be_rare
        or finished and coalesce(list_contains(leading_cues, own.cue), false) as is_candidate,
    case when is_candidate then list_sort([
        other.cue for other in listed
        if other.cue <> own.cue and mostly_the_same(other.top.members, own.top.members)
    ]) end as similar_cues,
    own.top.members as top_members,
    own.bottom.members as bottom_members,
    ranks, yes_share, unclear_share
from listed_cues
join audit_scopes as scopes using (audit_id, class)
join judges using (judge_id)
left join (select audit_id, cue from probed_cues join cues using (cue_id)) as probed
    on probed.audit_id = listed_cues.audit_id and probed.cue = own.cue;
