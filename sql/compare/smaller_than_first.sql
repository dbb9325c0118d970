-- One row per audit of a lineup in $lined_up whose groups are smaller than the first model's, with
-- that model's K.
with sized as (
    select audited.*, lineup_id, place
    from sized_audits($chosen_audits) as audited
    join query_table($lined_up) using (audit_id)
)

select own.* replace (first_entrant.k as k)
from sized as own
join sized as first_entrant on first_entrant.lineup_id = own.lineup_id and first_entrant.place = 1
where group_size(own.k, own.pool_size) < group_size(first_entrant.k, own.pool_size)
order by own.audit_id;
