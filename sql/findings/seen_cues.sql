-- The rows of a table of answer_statistics that could be a finding, each with its gap in the pictures
-- that were checked to show the cue.
--
-- The check goes down the top group, and may stop after ten pictures in a row without the cue.
create or replace macro seen_cues(statistics) as table
with counted as (
    select
        audit_id, class, cue,
        count(*) filter (shows) as shown,
        count(shows) as looked_at,
        coalesce(min(rank) filter (shows is null) > 10 + coalesce(max(rank) filter (shows), 0), true)
            as is_checked,
        sum(yes) filter (shows) as shown_yes,
        sum(yes * yes) filter (shows) as shown_squares,
        median(area) filter (shows) as shown_size
    from top_pictures(statistics)
    group by audit_id, class, cue
),

measured as (
    select
        own.*, shown, looked_at, is_checked,
        shown_yes / (shown * prompts) as shown_rate,
        shown_rate - rate_without as shown_gap,
        (shown_yes / prompts + 1) / (shown + 2) - (rate_without * k + 1) / (k + 2) - z_95() * sqrt(
            padded_variance(shown_yes / prompts, shown_squares / prompts ** 2, shown, 0)
            + padded_variance(
                rate_without * k, list_sum([(one.yes / prompts) ** 2 for one in bottom_members]), k, 0)
        ) as shown_ci_low,
        -- The cue is there if enough pictures show it, and the gap does not lie in the others.
        coalesce(is_checked and shown >= least(fewest_examples(), k / 2) and shown_gap >= gap / 2, false)
            as is_there,
        -- A cue too rare to fill its group gets a test of its own, unless its objects are larger.
        case when is_there and shown < k / 2 and coalesce(shown_size <= 1.25 * size_without, true)
            then least(1, cues_tested * look_penalty(look) * few_pictures_p(shown_rate, shown, rate_without, k))
        end as rare_p
    from query_table(statistics) as own
    join counted using (audit_id, class, cue)
)

select
    *,
    is_there and shown_ci_low > 0 and is_significant(least(coalesce(same_size_p, p_adjusted), rare_p))
        as is_supported
from measured;
