-- Delete the judge with $digest, and all that points at it, unless it has given an answer.
create or replace temp table unheard as
select judge_id from judges anti join responses using (judge_id) where digest = $digest;

delete from audit_cues
where audit_id in (select audit_id from audits semi join unheard using (judge_id));

delete from audits where judge_id in (from unheard);

delete from sweeps where judge_id in (from unheard);

delete from swept_pairs where judge_id in (from unheard);

delete from lost_pastes where judge_id in (from unheard);

delete from failures where judge_id in (from unheard);

delete from judges where judge_id in (from unheard);
