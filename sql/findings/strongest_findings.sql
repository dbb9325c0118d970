-- The rows of `chosen_findings`, by standing and then by the best estimate of their size.
from chosen_findings
order by
    list_position(['confirmed', 'associated', 'confounded', 'unmeasured', 'inconclusive'], standing),
    case standing
        when 'confirmed' then effect
        when 'associated' then coalesce(same_size_gap, gap)
        else gap
    end desc,
    audit_id;
