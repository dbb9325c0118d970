-- The rows of a table of pooled_losses that are above the threshold and significant. Two equal
-- models give such a row at most 1% of the time.
create or replace macro clear_losses(losses, threshold) as table
from query_table(losses)
qualify estimate > threshold
    and interval_end(estimate, n, standard_error, -normal_quantile(0.01 / count(*) over ())) > 0;
