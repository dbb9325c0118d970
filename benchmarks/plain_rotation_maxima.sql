-- What sql/statistics/rotation_maxima.sql computes, one rotation at a time.
create or replace macro rotation_maxima(shuffled_audits) as table
select
    *,
    flatten(list_transform([counts || counts for counts in shuffles], lambda counts, shuffle: [
        list_max([
            list_sum([counts[position + rotation] for position in cue.top])
            - list_sum([counts[position + rotation] for position in cue.bottom])
            for cue in positions
        ])::bigint
        for rotation in range(least(rotations, permutations - (shuffle - 1) * rotations))
    ])) as maxima
from query_table(shuffled_audits);
