-- The pairs of $pairs that lead the screen, the strongest first. This only chooses what to confirm.
--
-- Strength is the rise in log-odds over its standard error. The spread is the class's or the pair's own,
-- whichever is larger, so that neither a quiet pair nor one wild picture leads by luck.
with per_pair as (
    select
        class, cue_id,
        avg(lean_with - lean_without) as effect,
        avg(rise_in_odds) as rise,
        count(rise_in_odds) as backgrounds,
        var_samp(rise_in_odds) as variance
    from sweep_answers($pairs)
    group by class, cue_id
),

weighed as (
    select
        class, cue,
        round(rise / sqrt(greatest(variance, avg(variance) over (partition by class), 1e-9) / backgrounds), 6)
            as strength
    from per_pair
    join cues using (cue_id)
    qualify effect >= 0.05
)

-- A thing's best pair needs less, since each further pair widens the intervals of all.
from weighed
qualify strength >= case when strength = max(strength) over (partition by cue) then 1.5 else 2.5 end
order by strength desc, class, cue;
