-- The difference between two groups' yes-counts, over its standard deviation if their images were
-- split at random. Unlike a gap over its standard error, it is reliable for tiny p-values.
create or replace macro pooled_z(top, bottom, k) as
    standardised(
        top.yes - bottom.yes,
        sqrt((2 * k * (top.squares + bottom.squares) - (top.yes + bottom.yes) ** 2) / (2 * k - 1))
    );
