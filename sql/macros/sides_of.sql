-- One row per cue of an audit, for a table shaped like tested_cues: what is known of its top and
-- of its bottom group. A member's `seat` numbers the audit's distinct images in hash order.
create or replace macro sides_of(tested) as table
with seated as (
    select *, dense_rank() over (partition by audit_id, class order by salt, image_id) as seat
    from tallies_of(tested)
),

sides as (
    select
        audit_id, class, cue_id, removed, prompts, pool_size, k, side,
        {
            judged: count(yes),
            yes: sum(yes)::bigint,
            squares: sum(yes * yes)::bigint,
            unclear: sum(unclear)::bigint,
            score: median(score),
            size: median(area),
            looks: list_sort(list(perceptual_hash)),
            members: list({seat: seat, yes: yes, fold: salt % 5})
        } as facts,
        min(erased_by) as first_method,
        max(erased_by) as last_method
    from seated
    group by audit_id, class, cue_id, removed, prompts, pool_size, k, side
)

select
    audit_id, class, cue_id, removed, prompts, pool_size, k,
    any_value(facts) filter (side = 'top') as top,
    any_value(facts) filter (side = 'bottom') as bottom,
    sum(facts.judged) = 2 * k as complete,
    case
        when min(first_method) <> max(last_method) then 'mask and box' else min(first_method)
    end as erased_by
from sides
group by audit_id, class, cue_id, removed, prompts, pool_size, k;
