-- How many standard errors a test must exceed its threshold by, for `found` of `candidates` to be shown.
create or replace macro critical_value(found, candidates, n) as
    t_quantile(normal_quantile(0.025 * found / greatest(candidates, found)), greatest(2 * n - 2, 1));
