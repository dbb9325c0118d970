-- The rows of `suite_answers`, with how far each model leans to yes. That is P(yes) if both give it.
with scale as (select avg((p_yes + pinned_p_yes is not null)::integer) > 0.5 as on_p_yes from suite_answers)

select
    *,
    coalesce(if(on_p_yes, p_yes, null), case answer when 'yes' then 1 when 'no' then 0 else 0.5 end) as lean,
    coalesce(if(on_p_yes, pinned_p_yes, null), case pinned_answer when 'yes' then 1 when 'no' then 0 else 0.5 end)
        as pinned_lean
from suite_answers
cross join scale;
