-- The rows of sweep_tallies, with the interval, the standing and a code for its reason.
--
-- Each pair that is confirmed alongside, and each further look at more pictures, is another chance for
-- luck, and widens the interval. An effect under 5 points counts as none.
create or replace macro sweep_codes(pairs) as table
with weighed as (
    select
        *,
        0.025 / (chances * look_penalty(look)) as tail,
        -- Bare answers can all move alike by luck. The floor is that of a probe.
        case when effect is not null and standard_error is not null
            then greatest(standard_error, case when on_p_yes then 1e-6 else 1.5 / pictures end)
        end as error,
        t_exceeded(tail, greatest(1, cutouts - 1)) * error as margin
    from sweep_tallies(pairs)
),

-- Up to three in `pictures` backgrounds may be unlike any that was tried (the rule of three).
bounded as (
    select
        *,
        case when error is not null then greatest(-1, round(effect - margin, 9)) end as ci_low,
        case when error is not null then least(1, round(effect + greatest(margin, 3 / pictures), 9)) end
            as ci_high,
        case when error is not null
            then round(least(1, 0.05 / tail * t_tail(abs(effect) / error, cutouts - 1)), 12)
        end as p
    from weighed
),

explained as (
    select
        bounded.*, judges.name as model,
        case
            when not complete then 'unfinished'
            when stage = 'screen' then 'screened'
            when mostly_carries then 'carries_class'
            when cutouts < fewest_examples() then 'too_few_cutouts'
            when points(ci_low) > 0 and effect >= 0.05 then 'edit_moves_answers'
            when judges.sees_pictures is false then 'no_pictures'
            when unclear_share > 0.5 then 'mostly_unclear'
            when rate_without > 0.8 then 'always_yes'
            when effect < 0.05 and ci_high < 0.2 then 'no_effect'
            else 'within_luck'
        end as reason_code
    from bounded
    join judges using (judge_id)
)

select
    *,
    case
        when reason_code in ('unfinished', 'screened') then null
        when reason_code = 'edit_moves_answers' then 'confirmed'
        when reason_code = 'no_effect' then 'ruled out'
        when reason_code = 'within_luck' then 'inconclusive'
        else 'unmeasured'
    end as standing,
    -- How many times as wide the interval is as it may be. Its width falls with the root of n.
    case when effect >= 0.05 then margin / effect else (ci_high - effect) / (0.2 - effect) end as too_wide,
    -- Twice what would only just do, to pay for the next look and for luck, in whole dozens.
    case when reason_code = 'within_luck'
        then 12 * ceil(2 * images * greatest(1, too_wide ** 2) / 12)::integer
    end as n_to_settle,
    -- A larger n asks for more backgrounds and more cut-outs.
    pictures < 0.75 * images or 4 * all_cutouts < images as has_run_out
from explained;
