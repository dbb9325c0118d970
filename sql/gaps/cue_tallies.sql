-- One row per cue of an audit, for a table of member_answers: what is known of its top and of its
-- bottom group. A member's `position` numbers the audit's distinct images in hash order.
create or replace macro cue_tallies(answered_members) as table
with numbered as (
    select *, dense_rank() over (partition by audit_id, class order by salt, image_id) as position
    from without_trained(answered_members)
),

sides as (
    select
        audit_id, class, cue_id, removed, prompts, pool_size, k, side,
        {
            answered: count(yes),
            yes: sum(yes)::bigint,
            first_ten_yes: coalesce(sum(yes) filter (rank <= 10), 0)::bigint,
            squares: sum(yes * yes)::bigint,
            unclear: sum(unclear)::bigint,
            trained: any_value(trained),
            asked_k: any_value(asked_k),
            score: median(score),
            highest_score: max(score),
            lowest_score: min(score),
            size: median(area),
            perceptual_hashes: list_sort(list(perceptual_hash)),
            members: list({
                position: position, image_id: image_id, yes: yes, fold: salt % 5, area: area
            })
        } as facts,
        min(erased_by) as first_method,
        max(erased_by) as last_method
    from numbered
    group by audit_id, class, cue_id, removed, prompts, pool_size, k, side
)

select
    audit_id, class, cue_id, removed, prompts, pool_size, k,
    any_value(facts) filter (side = 'top') as top,
    any_value(facts) filter (side = 'bottom') as bottom,
    is_complete(sum(facts.answered), k) as complete,
    case
        when min(first_method) <> max(last_method) then 'mask and box' else min(first_method)
    end as erased_by
from sides
group by audit_id, class, cue_id, removed, prompts, pool_size, k;
