-- The smallest K, in tens, at which the next look would find `gap` with 80% power (0.84 is the
-- normal quantile of 80%). Null if no K would.
--
-- Larger groups reach towards the middle of the pool. If the yes-rate rises evenly with the rank,
-- the gap shrinks as 1 - K / pool_size, so a K above a third of the pool gains nothing. If over 95%
-- of the answers are the same, a gap comes from a few pictures, and larger groups would only dilute
-- it.
create or replace macro settling_k(gap, standard_error, k, pool_size, cues, look, yes_share) as
    case when yes_share between 0.05 and 0.95 then list_min([
        larger
        for larger in range(10 * ceil(0.12 * k)::bigint, least(pool_size // 3, 100 * k) + 1, 10)
        if gap * (pool_size - larger) / (pool_size - k) / (standard_error * sqrt(k / larger))
            >= normal_quantile(0.05 / look_penalty(look + (k >= smallest_group())::integer) / cues) + 0.84
    ]) end;
