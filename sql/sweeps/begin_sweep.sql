-- Record that $judge is to be swept for $classes and $cues of $dataset, on $n backgrounds.
delete from sweeps
where (judge_id, dataset, classes, cues, images) = ($judge, $dataset, $classes::varchar[], $cues::varchar[], $n);

insert into sweeps (judge_id, dataset, classes, cues, images, finished)
values ($judge, $dataset, $classes::varchar[], $cues::varchar[], $n, false);
