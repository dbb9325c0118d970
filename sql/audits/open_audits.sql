-- Make the audits of $rankings by one judge and prompt set, where they are new, and return them all.
insert into audits (audit_id, ranking_id, judge_id, prompt_set, templates, questions, k, phrase)
select
    (select coalesce(max(audit_id), 0) from audits) + row_number() over (order by ranking_id),
    ranking_id, $judge, $prompt_set, $templates, questions, $k, phrases.phrase
from (select unnest($rankings::integer[]) as ranking_id, unnest($questions::varchar[][]) as questions)
join rankings using (ranking_id)
left join phrases using (class)
anti join (from audits where judge_id = $judge and prompt_set = $prompt_set) using (ranking_id);

select audit_id
from audits
where judge_id = $judge and prompt_set = $prompt_set and ranking_id in $rankings::integer[]
order by audit_id;
