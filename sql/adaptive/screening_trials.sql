-- The trials of the $pictures that were picked for each audit. With $one_wording, only the shortest
-- question is asked.
select
    audit_id, judge_id, dataset, class, image_id, alteration, 0 as turn,
    unnest(if($one_wording, [list_min([(len(q), q) for q in questions])[2]], questions)) as question
from query_table($pictures)
join audit_scopes using (audit_id)
