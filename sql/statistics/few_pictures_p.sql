-- A bound on the chance that n pictures, drawn from those n and k others, have so high a yes-rate
-- (Hoeffding, 1963). Unlike a normal tail, it holds for few pictures and for rates near 0.
create or replace macro few_pictures_p(rate, n, other_rate, k) as
    list_transform(
        [(rate * n + other_rate * k) / (n + k)],
        lambda pooled: case
            when rate <= other_rate then 1
            else ((pooled / rate) ** rate * ((1 - pooled) / greatest(1 - rate, 1e-12)) ** (1 - rate)) ** n
        end
    )[1];
