-- The value that Student's t exceeds with probability `tail`: the inverse of t_tail.
create or replace macro t_exceeded(tail, freedom) as
    sqrt(freedom * (exp((normal_quantile(tail) * (8 * freedom + 3) / (8 * freedom + 1)) ** 2 / freedom) - 1));
