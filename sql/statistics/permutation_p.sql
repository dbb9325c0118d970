-- The share of permutations that reach the observed value. The observed order counts as one.
create or replace macro permutation_p(observed, maxima) as
    (1 + len([maximum for maximum in maxima if maximum >= observed])) / (1 + len(maxima));
