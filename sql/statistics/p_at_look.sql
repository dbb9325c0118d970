-- A permutation test's p, raised by the price of the look. A later look may need a smaller p than
-- the permutations can show.
create or replace macro p_at_look(observed, maxima, z, cues, look) as
    case
        when look = 1 then permutation_p(observed, maxima)
        else least(1, look_price(look) * fine_p(observed, maxima, z, cues))
    end;
