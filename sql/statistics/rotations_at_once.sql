-- How many sums between -most and most can be packed into one 64-bit integer: at most 7, and at
-- most n. rotation_maxima computes this many rotations with each addition.
create or replace macro rotations_at_once(most, n) as
    least(7, 63 // length(bin(2 * most)), n);
