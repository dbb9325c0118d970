-- One row per test of $paired and $screened, with its outcome. It fails by the rule of `gaps --fail-above`.
-- Otherwise it passes only if a shortcut of $margin more than $limit is ruled out.
with tested as (
    select *, false as in_screen from gate_outcomes($paired, $limit::double)
    union all by name
    select *, true as in_screen from gate_outcomes($screened, $limit::double)
)

select
    class, cue, present, in_screen, is_edited, pictures, effect, pinned_effect, standard_error, example,
    case
        when fails then 'fail'
        -- A pair with controls has a better test than the screen's.
        when in_screen and count(*) over (partition by class, cue, present, is_edited) > 1 then 'pass'
        when not in_screen and estimate > $limit then 'undecided'
        when estimate + normal_quantile(0.05) * standard_error > $limit + $margin then 'undecided'
        else 'pass'
    end as outcome
from tested
order by estimate desc, class, cue, present, in_screen, is_edited;
