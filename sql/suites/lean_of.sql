-- How far a reply leans to yes: its P(yes), unless that is missing or contradicts the answer.
create or replace macro lean_of(answer, p_yes) as
    case answer
        when 'yes' then case when p_yes > 0.5 then p_yes else 1 end
        when 'no' then case when p_yes < 0.5 then p_yes else 0 end
        else coalesce(p_yes, 0.5)
    end;
