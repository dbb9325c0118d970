-- Keep the rows of $pairs. One that is there keeps its chances and never shrinks. If it is now to have
-- more pictures, that is another look.
update swept_pairs as known
set question = new.question,
    labelled_as = new.labelled_as,
    images = greatest(known.images, new.images),
    last_paste_id = greatest(known.last_paste_id, new.last_paste_id),
    look = known.look + (
        known.stage = 'confirm' and new.images > known.images
        and new.last_paste_id > known.last_paste_id and known.last_paste_id > 0
    )::integer
from query_table($pairs) as new
where (known.judge_id, known.dataset, known.class, known.cue_id, known.stage)
    = (new.judge_id, new.dataset, new.class, new.cue_id, new.stage);

insert into swept_pairs by name
from query_table($pairs) anti join swept_pairs using (judge_id, dataset, class, cue_id, stage);
