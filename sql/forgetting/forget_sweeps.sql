-- Delete what $judge, or any, was swept for in $dataset, or any: $classes, or all. Pictures and answers stay.
create or replace temp table gone_sweeps as
select distinct judge_id, dataset
from sweeps
where judge_id = coalesce($judge::integer, judge_id) and dataset = coalesce($dataset, dataset);

delete from swept_pairs
where (judge_id, dataset) in (from gone_sweeps) and (len($classes) = 0 or class in $classes);

update sweeps
set classes = [name for name in classes if len($classes) > 0 and name not in $classes::varchar[]]
where (judge_id, dataset) in (from gone_sweeps);

delete from sweeps where len(classes) = 0;
