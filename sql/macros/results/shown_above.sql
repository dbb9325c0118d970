-- The rows of `gaps`, for a table shaped like tested_cues, whose gap is shown to exceed the
-- threshold. `gap_at_least` is a lower bound that holds for every cue of every audit at once.
create or replace macro shown_above(tested, threshold) as table
with corrected as (
    select normal_quantile(0.05 / greatest(count(*), 1)) as z from query_table(tested)
),

measured_cues as (from cue_statistics(tested))

select
    measured.*,
    interval_end(gap, k, standard_error, -t_quantile(corrected.z, greatest(2 * k - 2, 1)))
        as gap_at_least
from gap_columns('measured_cues') as measured
cross join corrected
where significant and gap_at_least > threshold;
