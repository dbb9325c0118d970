-- A pseudo-random integer from two salts, far cheaper than a hash of both.
create or replace macro mix_salts(one_salt, other_salt) as
    one_salt * other_salt % 2147483647;
