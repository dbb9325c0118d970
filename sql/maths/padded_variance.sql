-- The variance of a mean of n values after adding two imagined ones, `low` and 1. The padding
-- keeps an interval honest when every value is the same (Agresti and Caffo, 2000).
create or replace macro padded_variance(total, squares, n, low) as
    ((squares + low * low + 1) / (n + 2) - ((total + low + 1) / (n + 2)) ** 2) / (n + 1);
