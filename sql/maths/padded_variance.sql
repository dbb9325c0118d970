-- The variance of a mean of n values after adding two more, `low` and 1. Without them an interval
-- would have no width when every value is the same (Agresti and Caffo, 2000).
create or replace macro padded_variance(total, squares, n, low) as
    ((squares + low * low + 1) / (n + 2) - ((total + low + 1) / (n + 2)) ** 2) / (n + 1);
