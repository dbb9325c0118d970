-- The probability that a standard normal exceeds z, with a relative error under 3% from z = 2 up.
-- Laplace's continued fraction, cut after three terms.
create or replace macro normal_tail(z) as
    case when z <= 0 then 0.5
        else least(0.5, exp(-z * z / 2) / sqrt(2 * pi()) / (z + 1 / (z + 2 / (z + 3 / z))))
    end;
