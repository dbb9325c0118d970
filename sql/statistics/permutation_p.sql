-- How often the permutations reach the observed value, counting the observed order as one of them.
create or replace macro permutation_p(observed, maxima) as
    (1 + len([maximum for maximum in maxima if maximum >= observed])) / (1 + len(maxima));
