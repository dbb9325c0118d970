-- The z that a standard normal exceeds with probability `tail` (at most 0.5), within 0.0005.
-- Abramowitz and Stegun, formula 26.2.23.
create or replace macro normal_quantile(tail) as
    list_transform(
        [sqrt(-2 * ln(tail))],
        lambda t: t - (2.515517 + 0.802853 * t + 0.010328 * t ** 2)
            / (1 + 1.432788 * t + 0.189269 * t ** 2 + 0.001308 * t ** 3)
    )[1];
