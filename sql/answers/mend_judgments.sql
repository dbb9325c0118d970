-- Apply `mendings`, and count the answers that change or go.
create or replace temp table mended as
select
    judgments.rowid as place, judge_id, image_id, alteration, question, new_response, problem,
    mendings.answer, mendings.answer <> judgments.answer or problem is not null as changes,
    -- It came from a token of the reasoning if there was any, or if it is against the answer.
    not vetted and p_yes is not null and (
        output_tokens > length(response) + 8
        or abs(p_yes - (mendings.answer = 'yes')::integer) > 0.9
        or not starts_with(ltrim(lower(response), ' *"'''), mendings.answer)
    ) as misread,
    response <> new_response as marked
from judgments
join mendings using (judge_id, question, response, vetted)
where changes or misread or marked;

insert into failures (judge_id, image_id, alteration, question, problem)
select judge_id, image_id, alteration, question, problem from mended where problem is not null;

update judgments
set
    answer = mended.answer,
    response = mended.new_response,
    p_yes = case when mended.misread then null else judgments.p_yes end
from mended
where judgments.rowid = mended.place and mended.problem is null;

delete from judgments where rowid in (select place from mended where problem is not null);

select count(*) from mended where changes;
