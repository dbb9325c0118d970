-- Whether an image is in the half of a pool that an adaptive audit's screening never sees.
create or replace macro is_fresh(salt) as
    salt // 5 % 2 = 1;  -- salt % 5 is its fold
