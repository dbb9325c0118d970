-- A permutation p-value, corrected for the audit's earlier looks. A later look may need a smaller
-- p-value than the permutations can give, so it uses fine_p.
create or replace macro p_at_look(observed, maxima, z, cues, look) as
    case
        when look = 1 then permutation_p(observed, maxima)
        else least(1, look_penalty(look) * fine_p(observed, maxima, z, cues))
    end;
