-- Number each audit's Ks in `gate_gaps`, and list the passes that it takes to measure them all.
create or replace temp table gate_looks as
select distinct
    audit_id, asked_k, is_present, unclear_as_yes,
    dense_rank() over (partition by audit_id order by asked_k desc) as place
from gate_gaps;

select distinct place, unclear_as_yes from gate_looks order by place, unclear_as_yes;
