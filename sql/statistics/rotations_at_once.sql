-- How many sums between -most and most fit side by side in one integer: at most 7, and at most n.
-- Rotations are taken in whole blocks of this many.
create or replace macro rotations_at_once(most, n) as
    least(7, 63 // length(bin(2 * most)), n);
