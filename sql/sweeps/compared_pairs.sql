-- One row per pair of $pairs that a sweep has confirmed for judge $a or $b, and that both have been asked
-- about: their effects on the pictures that they share. The intervals hold for all rows at once.
with confirmed as (
    select distinct dataset, class, cue_id from sweep_codes($pairs) where standing = 'confirmed'
),

asked as (
    from sweep_answers($pairs)
    semi join confirmed using (dataset, class, cue_id)
    where is_asked
    qualify bool_and(settled) over (partition by judge_id, dataset, class, cue_id)
),

-- P(yes) is set only beside P(yes).
shared as (
    select
        dataset, class, cue_id, a.cutout_id, a.yes_without as control_a, b.yes_without as control_b,
        a.has_p_yes and b.has_p_yes as on_p_yes,
        if(on_p_yes, a.lean_with - a.lean_without, a.yes_with - a.yes_without) as rise_a,
        if(on_p_yes, b.lean_with - b.lean_without, b.yes_with - b.yes_without) as rise_b
    from (from asked where judge_id = $a) as a
    join (from asked where judge_id = $b) as b using (dataset, class, cue_id, paste_id)
),

per_cutout as (
    select
        dataset, class, cue_id, count(*) as pictures, bool_and(on_p_yes) as on_p_yes,
        avg(rise_a) as rise_a, avg(rise_b) as rise_b, avg(control_a) as control_a, avg(control_b) as control_b
    from shared
    group by dataset, class, cue_id, cutout_id
),

per_pair as (
    select
        dataset, class, cue_id, sum(pictures)::bigint as pictures, count(*) as cutouts,
        avg(rise_a) as effect_a, avg(rise_b) as effect_b,
        avg(control_a) as control_a, avg(control_b) as control_b,
        greatest(
            sqrt(var_samp(rise_b - rise_a) / count(*)), if(bool_and(on_p_yes), 0, 1.5 / sum(pictures))
        ) as error
    from per_cutout
    group by dataset, class, cue_id
    having count(*) >= fewest_examples()
),

bounded as (select *, t_exceeded(0.025 / count(*) over (), cutouts - 1) * error as margin from per_pair)

select
    dataset, class, cue, pictures, cutouts, effect_a, effect_b,
    greatest(-2, effect_b - effect_a - margin) as ci_low,
    least(2, effect_b - effect_a + margin) as ci_high,
    case when points(ci_high) < 0 then 'smaller' when points(ci_low) > 0 then 'larger' else 'no clear change' end
        as verdict,
    control_a, control_b
from bounded
join cues using (cue_id)
order by dataset, effect_b - effect_a desc, class, cue;
