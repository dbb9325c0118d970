-- A permutation test's p that can be smaller than one in their number. Where no permutation reaches
-- the observed value, the normal tail of its `z` stands in, times the number of cues.
create or replace macro fine_p(observed, maxima, z, cues) as
    case
        when observed <= list_max(maxima) then permutation_p(observed, maxima)
        else least(1 / (1 + len(maxima)), cues * normal_tail(z))
    end;
