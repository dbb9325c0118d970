-- The least K, in tens, at which the next look finds a gap four times in five; null if none does.
--
-- Larger groups reach towards the middle of the pool and dilute a gap. If the answers rise evenly
-- with the rank, the gap shrinks as 1 - K / pool_size, and nothing is gained beyond a third of the
-- pool. If nearly all answers are alike, a gap rests on a few pictures, and more would only bury it.
create or replace macro settling_k(gap, standard_error, k, pool_size, cues, look, yes_share) as
    case when yes_share between 0.05 and 0.95 then list_min([
        larger
        for larger in range(10 * ceil(0.12 * k)::bigint, least(pool_size // 3, 100 * k) + 1, 10)
        if gap * (pool_size - larger) / (pool_size - k) / (standard_error * sqrt(k / larger))
            >= normal_quantile(0.05 / look_price(look + (k >= 10)::integer) / cues) + 0.84
    ]) end;
