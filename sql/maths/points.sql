-- A rate or a gap in whole percentage points, for a sentence.
create or replace macro points(fraction) as
    round(100 * fraction)::integer;
