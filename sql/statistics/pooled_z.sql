-- Two groups' difference in yeses, in the standard deviations that it has if their images are dealt
-- out at random. Unlike a gap over its standard error, it stays honest far out in the tail.
create or replace macro pooled_z(top, bottom, k) as
    standardised(
        top.yes - bottom.yes,
        sqrt((2 * k * (top.squares + bottom.squares) - (top.yes + bottom.yes) ** 2) / (2 * k - 1))
    );
