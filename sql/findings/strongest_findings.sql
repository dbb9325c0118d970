-- The rows of $findings with some columns of $best, by standing and then by the best estimate of
-- their size.
select
    found.*, gap_at_most, k_to_settle, erased_by, pool_size, excluded, relabelled, cues_tested, look
from query_table($findings) as found
join query_table($best) using (audit_id)
order by
    list_position(
        ['confirmed', 'associated', 'unseen', 'confounded', 'unmeasured', 'inconclusive'], standing
    ),
    case standing
        when 'confirmed' then effect
        when 'associated' then coalesce(same_size_gap, found.gap)
        else found.gap
    end desc,
    audit_id;
