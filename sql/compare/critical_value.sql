-- The standard errors by which a test must exceed its threshold, if `found` of `candidates` do so.
create or replace macro critical_value(found, candidates, n) as
    t_quantile(normal_quantile(0.025 * found / greatest(candidates, found)), greatest(2 * n - 2, 1));
