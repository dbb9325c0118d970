-- The rows of `suite_answers`, with how far each model leans to yes. That is P(yes) if both give it. An
-- accepted effect is stated as the pinned model alone would show it, which is `stated_lean`.
with scale as (select avg((p_yes + pinned_p_yes is not null)::integer) > 0.5 as on_p_yes from suite_answers)

select
    *,
    lean_of(answer, if(on_p_yes, p_yes, null)) as lean,
    lean_of(pinned_answer, if(on_p_yes, pinned_p_yes, null)) as pinned_lean,
    lean_of(pinned_answer, pinned_p_yes) as stated_lean
from suite_answers
cross join scale;
