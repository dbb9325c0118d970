-- Delete $audits and $rankings.
-- With $answers, also the answers to their questions that no other audit, and no sweep, is about.
create or replace temp table gone_audits as select unnest($audits::integer[]) as audit_id;

create or replace temp table asked as
select
    audit_id in (from gone_audits) as gone, judge_id, dataset, class, task,
    unnest(questions) as question
from audits
join rankings using (ranking_id)
where $answers and judge_id in (select judge_id from audits semi join gone_audits using (audit_id));

create or replace temp table unwanted as
select judge_id, question, image_id from asked join dataset_images using (dataset) where gone

except

select judge_id, question, image_id
from asked
join tasks using (task)
join known_labels('asked') using (dataset, class, present)
where not gone;

create or replace temp table swept as
select judge_id, question, image_id, unnest([with_alteration, without_alteration]) as alteration
from swept_pairs
join sweep_pastes using (dataset, cue_id, stage)
where $answers

union

select judge_id, question, image_id, '' from swept_pairs join sweep_photographs using (dataset, class, cue_id)

union

select judge_id, question, image_id, alteration from check_trials('swept_pairs');

delete from responses
where (judge_id, question, image_id) in (from unwanted)
    and (judge_id, question, image_id, alteration) not in (from swept where alteration is not null);

delete from failures
where (judge_id, question) in (
    select judge_id, unnest(questions) from audits semi join gone_audits using (audit_id)
);

delete from probed_cues where audit_id in (from gone_audits);

delete from probe_looks where audit_id in (from gone_audits);

delete from audit_cues where audit_id in (from gone_audits);

delete from audits where audit_id in (from gone_audits);

delete from edits
where experiment_id in (select experiment_id from experiments where ranking_id in $rankings::integer[]);

delete from experiments where ranking_id in $rankings::integer[];

delete from rankings where ranking_id in $rankings::integer[];
