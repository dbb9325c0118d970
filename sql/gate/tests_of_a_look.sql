-- The gate_tests of $some_cues, removed ones too, at the $place-th largest K that each audit has in
-- $gate_looks. With $unclear_as_yes, only of the audits in which those answers are many.
with looks as (
    select distinct audit_id, asked_k, is_present
    from query_table($gate_looks)
    where place = $place and unclear_as_yes = $unclear_as_yes
),

tested as (
    select wanted.* replace (false as removed, looks.asked_k as k)
    from query_table($some_cues) as wanted
    join looks using (audit_id)
),

answered as (
    select * replace (case when $unclear_as_yes then yes + unclear else yes end as yes)
    from member_answers('tested')
),

leading_rows as (from answer_statistics('answered') where is_candidate),

looked_at as (from seen_cues('leading_rows')),

probe_rows as (from probe_effects($some_cues))

select tests.*, looks.asked_k, looks.is_present, $unclear_as_yes::boolean as unclear_as_yes
from gate_tests('looked_at', 'probe_rows') as tests
join looks using (audit_id)
