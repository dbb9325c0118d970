-- A permutation test's p, raised by the price of the look. A later look may need a smaller p than
-- the permutations can show, so where none reaches the observed value the normal tail of its `z`
-- stands in, times the number of cues.
create or replace macro p_at_look(observed, maxima, z, cues, look) as
    case
        when look = 1 then permutation_p(observed, maxima)
        when observed <= list_max(maxima) then least(1, look_price(look) * permutation_p(observed, maxima))
        else least(1, look_price(look) * least(1 / (1 + len(maxima)), cues * normal_tail(z)))
    end;
