-- The rows of $findings, by standing and then by the best estimate of their size.
from query_table($findings)
order by
    list_position(['confirmed', 'associated', 'confounded', 'unmeasured', 'inconclusive'], standing),
    case standing
        when 'confirmed' then effect
        when 'associated' then coalesce(same_size_gap, gap)
        else gap
    end desc,
    audit_id;
