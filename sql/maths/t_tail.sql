-- The probability that Student's t exceeds a value. It is turned into a normal z (Wallace, 1959), whose
-- tail is right within 0.3% (Borjesson and Sundberg, 1979).
create or replace macro t_tail(t, freedom) as
    list_transform(
        [(8 * freedom + 1) / (8 * freedom + 3) * sqrt(freedom * ln(1 + t * t / freedom))],
        lambda z: abs(
            (t < 0)::integer
            - exp(-z * z / 2) / sqrt(2 * pi()) / (0.661 * z + 0.339 * sqrt(z * z + 5.51))
        )
    )[1];
