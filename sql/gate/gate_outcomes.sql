-- The rows of a table of gate_tests, each with whether it `fails`: it is more than luck, corrected
-- for all the `audits_tested`, and its estimate is above the threshold.
--
-- The level rises with the number of audits that reach it (Benjamini and Hochberg, 1995). If none has
-- a gap, any reaches it at most 5% of the time.
create or replace macro gate_outcomes(tests, threshold) as table
with levels as (
    select
        min(p) as least_p,
        count(*) over () as audits_tested,
        0.05 * row_number() over (order by least_p) / audits_tested as level
    from query_table(tests)
    group by audit_id
),

corrected as (
    select
        any_value(audits_tested) as audits_tested,
        coalesce(max(level) filter (least_p < level), 0) as level
    from levels
)

select *, p < level and estimate > threshold as fails
from query_table(tests)
cross join corrected;
