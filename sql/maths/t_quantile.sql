-- The quantile of Student's t that matches the normal quantile z, by a series in 1 / freedom.
create or replace macro t_quantile(z, freedom) as
    z + (z ** 3 + z) / (4 * freedom) + (5 * z ** 5 + 16 * z ** 3 + 3 * z) / (96 * freedom ** 2);
