-- Student's counterpart of the normal quantile z, by its series in the degrees of freedom.
create or replace macro t_quantile(z, freedom) as
    z + (z ** 3 + z) / (4 * freedom) + (5 * z ** 5 + 16 * z ** 3 + 3 * z) / (96 * freedom ** 2);
