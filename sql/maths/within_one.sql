-- A difference of two rates, clamped to [-1, 1]. Unlike `least`, it keeps a null.
create or replace macro within_one(difference) as
    case when abs(difference) > 1 then sign(difference) else difference end;
