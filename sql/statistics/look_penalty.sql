-- The factor by which a p-value is multiplied at each look (see look_number). Successive looks then
-- give a false alarm 5%, 1%, 0.25%, 0.125% and so on of the time, which adds up to 6.5%.
create or replace macro look_penalty(look) as
    case look when 1 then 1 when 2 then 5 else 20 * 2 ** (look - 3) end;
