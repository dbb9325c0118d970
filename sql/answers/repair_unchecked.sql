-- Repair the first release's replies, in a file of format 9. Those in `broken` are empty or cut off.
create temp table unchecked as
select
    judgments.rowid as place, judgments.*,
    starts_with(checkpoint, 'openai:') as served,
    (question, response) in (from broken) as is_broken
from judgments
join judges using (judge_id)
where not vetted and revision <> 'imported';

-- This P(yes) was read from a token of the reasoning, and not from the answer.
update judgments
set p_yes = null
from unchecked
where judgments.rowid = place and (
    unchecked.output_tokens > length(unchecked.response) + 8
    or abs(unchecked.p_yes - (unchecked.answer = 'yes')::integer) > 0.9
    or not starts_with(ltrim(lower(unchecked.response), ' *"'''), unchecked.answer)
);

-- A local model would say the same again, so its reply is only marked. A server is asked again.
update judgments
set response = $cut_off || judgments.response, answer = 'unclear', p_yes = null
from unchecked
where judgments.rowid = place and is_broken and not served and unchecked.response <> '';

insert into failures (judge_id, image_id, alteration, question, problem)
select judge_id, image_id, alteration, question, 'an empty or cut-off reply (--max-tokens)'
from unchecked
where is_broken and served;

delete from judgments where rowid in (select place from unchecked where is_broken and served);

drop table unchecked;
