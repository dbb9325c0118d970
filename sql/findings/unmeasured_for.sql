-- Why no gap could have shown in an audit, if that is so.
create or replace macro unmeasured_for(k, ranks, unclear_share, wrong_share, any_significant) as
    case
        when unclear_share > 0.5
            then printf('%.0f%% of the answers were neither yes nor no', 100 * unclear_share)
        when not ranks then 'the scores are all equal, so they rank nothing'
        when k < 10 then printf('groups of %d are too small, and 10 is the least', k)
        when wrong_share >= 0.95 and not any_significant
            then printf('%.0f%% of the answers were wrong, with any cue or none', 100 * wrong_share)
    end;
