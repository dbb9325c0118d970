-- One row per cue of a table shaped like tested_cues, removed ones too, and group size that its audit
-- has or was ever finished at: the gap as an `estimate`, null until it is complete.
--
-- Where over a tenth of a group's answers are unclear, a second row reads them as yes. A model that
-- says "Sí" and "No" has no gap otherwise.
create or replace macro gaps_at_every_look(tested) as table
with asked as (
    select audit_id, k as present_k, looks || [k] as ks from audits
),

deepest as (
    select wanted.* replace (list_max(asked.ks) as k)
    from query_table(tested) as wanted
    join asked using (audit_id)
),

sized as (
    select
        answered.*,
        group_size(present_k, pool_size) as present_size,
        unnest(list_distinct([
            group_size(each, pool_size) for each in ks if each >= smallest_group() or each = present_k
        ])) as size
    from member_answers('deepest') as answered
    join asked using (audit_id)
),

at_each_size as (select * replace (size as k) from sized where rank <= size),

sides as (
    select
        audit_id, class, cue_id, asked_k, k as n, present_size, side, unclear_as_yes,
        count(yes) as answered,
        sum(unclear) / (n * prompts) as unclear_share,
        sum(yes + unclear * unclear_as_yes::integer) / prompts as total,
        sum((yes + unclear * unclear_as_yes::integer) ** 2) / prompts ** 2 as squares
    from without_trained('at_each_size')
    cross join (values (false), (true)) as readings(unclear_as_yes)
    group by audit_id, class, cue_id, prompts, asked_k, k, present_size, side, unclear_as_yes
)

select
    audit_id, class, cue_id, asked_k, n, unclear_as_yes,
    asked_k = present_size as is_present,
    is_complete(sum(answered), n) as complete,
    any_value(total / n) filter (side = 'top') as rate_with,
    any_value(total / n) filter (side = 'bottom') as rate_without,
    any_value(unclear_share) filter (side = 'top') as unclear_with,
    any_value(unclear_share) filter (side = 'bottom') as unclear_without,
    case when complete then rate_with - rate_without end as estimate,
    sqrt(sum(padded_variance(total, squares, n, 0))) as standard_error,
    -- 1 where an image's answers always agree, and down to 1 / prompts where they are independent.
    coalesce(sum(squares - total ** 2 / n) / nullif(sum(total - total ** 2 / n), 0), 1) as agreement
from sides
group by audit_id, class, cue_id, asked_k, n, present_size, unclear_as_yes
having not unclear_as_yes or max(unclear_share) > 0.1;
