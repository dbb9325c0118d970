-- A permutation p-value that can go below 1 / (permutations + 1). If no permutation reaches the
-- observed value, it is the normal tail of `z` times the number of cues, where that is smaller.
create or replace macro fine_p(observed, maxima, z, cues) as
    case
        when observed <= list_max(maxima) then permutation_p(observed, maxima)
        else least(1 / (1 + len(maxima)), cues * normal_tail(z))
    end;
