-- A difference of two rates, held between -1 and 1. Unlike `least`, it leaves a null a null.
create or replace macro within_one(difference) as
    case when abs(difference) > 1 then sign(difference) else difference end;
