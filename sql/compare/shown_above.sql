-- The rows of a table of tests, each with `at_least`, a lower bound that is corrected for all of
-- them, and with whether that is `shown` to be above the threshold. A test has an `estimate`, its
-- `standard_error`, and `n` images a group.
--
-- The correction counts only the `candidates`, whose estimate is above the threshold, and so halves
-- the level to 0.025 (Zhao, Small and Su, 2019). Among them it is Benjamini and Hochberg's (1995). If
-- no true value is above the threshold, some test is `shown` at most 5% of the time.
create or replace macro shown_above(tests, threshold) as table
with scored as (
    select *, (estimate * n / (n + 2) - threshold) / standard_error as excess from query_table(tests)
),

ranked as (
    select
        *,
        count(*) filter (excess > 0) over () as candidates,
        row_number() over (order by excess desc) as place
    from scored
),

levelled as (
    select
        *,
        max(case when excess > critical_value(place, candidates, n) then place end) over () as found
    from ranked
)

select
    * exclude (excess, place, found),
    interval_end(estimate, n, standard_error, -critical_value(coalesce(found, 1), candidates, n))
        as at_least,
    at_least > threshold as shown
from levelled;
