-- A z-score, rounded so that float error cannot break a tie. It is 0 if the deviation is 0.
create or replace macro standardised(value, deviation) as
    case when deviation > 1e-6 then round(value / deviation, 6) else 0 end;
