-- One row per audit in $gate_gaps, K and way to read unclear answers. `place` numbers an audit's Ks.
select distinct
    audit_id, asked_k, is_present, unclear_as_yes,
    dense_rank() over (partition by audit_id order by asked_k desc) as place
from query_table($gate_gaps)
