-- A value in standard deviations, rounded so that equal ones tie; 0 where nothing can vary.
create or replace macro standardised(value, deviation) as
    case when deviation > 1e-6 then round(value / deviation, 6) else 0 end;
