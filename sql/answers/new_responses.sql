-- The replies in `arrived` that $judge has not given before.
select $judge::integer as judge_id, *
from arrived
anti join (
    from responses where judge_id = $judge and image_id in (select image_id from arrived)
) using (image_id, alteration, question)
where problem is null
