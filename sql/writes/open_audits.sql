-- Make the audits of $rankings by one judge and prompt set, set their K, extend them to the
-- listed cues (or to those in $cues), and return them.
insert into audits (audit_id, ranking_id, judge_id, prompt_set, templates, questions, k)
select
    (select coalesce(max(audit_id), 0) from audits) + row_number() over (order by ranking_id),
    ranking_id, $judge, $prompt_set, $templates, questions, $k
from (select unnest($rankings::integer[]) as ranking_id, unnest($questions::varchar[][]) as questions)
anti join (from audits where judge_id = $judge and prompt_set = $prompt_set) using (ranking_id);

create or replace temp table opened as
select audit_id, class
from audit_scopes
where judge_id = $judge and prompt_set = $prompt_set and ranking_id in $rankings;

update audits set k = $k where k <> $k and audit_id in (select audit_id from opened);

insert into audit_cues (audit_id, cue_id, judged)
select opened.audit_id, cue_id, false
from opened
join class_cues using (class)
join cues using (cue_id)
anti join audit_cues using (audit_id, cue_id)
where class_cues.state = 'active' and (len($cues) = 0 or cues.cue in $cues);

select audit_id from opened order by audit_id;
