-- One row per experiment in a table of trial_answers: how often luck gives any experiment on any
-- probed cue of the audit so large a lean.
--
-- If the edit does not matter, an image's two arms could as well be swapped. So each of 999 draws
-- flips the signs of half the images, and notes the audit's largest standardised sum.
create or replace macro sign_flip_p(answered_trials) as table
with leans as (
    select
        audit_id, class, cue_id, experiment, images.salt,
        -- An edit of both groups may move every answer. Only how much more it moves the top group counts.
        case
            when tests_cue then lean
            when side = 'top' then (lean - avg(lean) over whole) / count(*) over own_group
            else (avg(lean) over whole - lean) / count(*) over own_group
        end as term
    from query_table(answered_trials)
    join images using (image_id)
    where lean is not null
    window
        whole as (partition by audit_id, class, cue_id, experiment),
        own_group as (partition by audit_id, class, cue_id, experiment, side)
),

-- Draw 0 is what was observed.
draws as (
    select draw, salt_of('flip ' || draw) as salt from range(1000) as numbered(draw)
),

sums as (
    select
        audit_id, class, cue_id, experiment, draw,
        round(
            sum(case when draw = 0 or mix_salts(leans.salt, draws.salt) % 2 = 0 then term else -term end)
            / sqrt(sum(term * term) + 1e-18),
            6
        ) as z
    from leans
    cross join draws
    group by audit_id, class, cue_id, experiment, draw
),

luck as (
    select audit_id, class, list(z) as maxima
    from (select audit_id, class, max(z) as z from sums where draw > 0 group by audit_id, class, draw)
    group by audit_id, class
)

select audit_id, class, cue_id, experiment, permutation_p(z, maxima) as flip_p
from sums
join luck using (audit_id, class)
where draw = 0;
