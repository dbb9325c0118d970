-- One row per audit, for a table of same_size_figures: the figures that need all of its cues.
-- Removed cues count in these figures, but are not `listed` and cannot be the best.
create or replace macro audit_figures(measured_audits) as table
with pruned as (
    select
        *,
        [cue for cue in cues if not cue.removed] as listed,
        list_filter(same_size, lambda figures, number: not cues[number].removed) as listed_same_size
    from query_table(measured_audits)
),

ranked as (
    select
        *,
        list_min(list_transform(
            listed_same_size, lambda figures, number: {negated: -figures.z, cue: listed[number].cue}
        )) as same_size_leader,
        earlier_looks + look_number(asked.ks, pool_size, cues[1].top.asked_k) as look
    from pruned
    join (select audit_id, looks || [k] as ks, earlier_looks, adaptive from audits) as asked
        using (audit_id)
)

select
    audit_id, class, prompts, pool_size, k, finished, listed, maxima, listed_same_size,
    same_size_maxima, look,
    len(cues) as cues_tested,
    -- Take the smaller of the two, so that removing cues cannot raise it.
    round(least(held_out_difference(cues), held_out_difference(listed)) / prompts, 12)
        as held_out_gap,
    -- The largest true gap is under its own cue's upper bound, so the highest bound covers all cues.
    -- An adaptive audit has not measured the cues that it dropped, so it rules nothing out.
    case when adaptive then 1 else list_max([
        interval_end(cue.yes_difference / (k * prompts), k, cue.standard_error, z_95()) for cue in cues
    ]) end as gap_at_most,
    list_min([{negated: -cue.yes_difference, cue: cue.cue} for cue in listed]).cue as best_cue,
    case
        when is_significant(p_at_look(
            -same_size_leader.negated, same_size_maxima, -same_size_leader.negated, len(cues), look
        )) then same_size_leader.cue
    end as same_size_cue,
    -- The three clearest cues, in case the first is not in its pictures.
    case when same_size_cue is not null
        or is_significant(permutation_p(list_max([cue.yes_difference for cue in listed]), maxima))
    then [
        leader.cue for leader in list_sort(list_transform(listed, lambda own, number: {
            negated: -coalesce(listed_same_size[number].z, own.yes_difference), cue: own.cue
        }))[:3]
    ] end as leading_cues,
    -- A rare cue fills only the start of its group. So its gap is far larger there than over all K.
    [
        leader.cue for leader in list_sort([
            {negated: own.rate_without - own.top.first_ten_yes / (10 * prompts), cue: own.cue}
            for own in listed
            if k > 10
                and own.top.first_ten_yes / (10 * prompts) - own.rate_without
                    >= 1.5 * (own.rate_with - own.rate_without)
                and len(cues)
                    * few_pictures_p(own.top.first_ten_yes / (10 * prompts), 10, own.rate_without, k) < 0.5
        ])[:2]
    ] as rare_cues,
    list_bool_or([cue.top.highest_score > cue.bottom.lowest_score for cue in listed]) as ranks,
    list_sum([image.yes for image in images]) / (len(images) * prompts) as yes_share,
    list_sum([cue.top.unclear + cue.bottom.unclear for cue in cues]) / (2 * k * prompts * len(cues))
        as unclear_share
from ranked;
