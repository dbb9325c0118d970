-- One row per audit in $gate_gaps whose groups have shrunk through training, and which still has a gap
-- above $threshold on the cue that an earlier model leaned on most clearly.
--
-- That cue was named beforehand, so its test is corrected only for the other such cues. This makes up
-- for the pictures that the audit has lost.
with shrunk as (
    select gaps.*, scopes.ranking_id, scopes.judge_id
    from query_table($gate_gaps) as gaps
    join query_table($chosen_audits) as scopes using (audit_id)
    where is_present and complete and not unclear_as_yes and n < asked_k
),

earlier as (
    from tested_cues
    where exists (
        from shrunk where shrunk.ranking_id = tested_cues.ranking_id and shrunk.judge_id > tested_cues.judge_id
    )
),

known as (
    select audit_id, ranking_id, judge_id, cue_id, estimate
    from gaps_at_every_look('earlier')
    join earlier using (audit_id, cue_id)
    where complete and not unclear_as_yes
    qualify estimate > $threshold::double and 0 < interval_end(
        estimate, n, standard_error,
        -normal_quantile(0.05 / count(distinct (ranking_id, cue_id)) over ())
    )
),

named as (
    select shrunk.*
    from shrunk
    join known using (ranking_id, cue_id)
    where known.judge_id < shrunk.judge_id
    qualify 1 = row_number() over (partition by shrunk.audit_id order by known.estimate desc, cue_id)
)

select scopes.*, cues.cue, named.estimate as gap
from named
join query_table($chosen_audits) as scopes using (audit_id)
join cues using (cue_id)
qualify estimate > $threshold::double
    and 0 < interval_end(estimate, n, standard_error, -normal_quantile(0.05 / count(*) over ()))
order by gap desc, audit_id;
