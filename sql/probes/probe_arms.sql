-- One row per trial of the probes of a table shaped like tested_cues: an image, its arm (with the cue
-- or without) and a question. An image that is not edited yet has the alterations that it is expected
-- to get, under stand-in names.
create or replace macro probe_arms(tested) as table
with arms as (
    select
        audit_id, cue_id, experiment, image_id, edited,
        unnest(['with', 'without']) as arm,
        unnest(case
            when edited then [with_alteration, without_alteration]
            when tests_cue then ['with ' || experiment_id, 'without ' || experiment_id]
            else [null, experiment || ' ' || class]
        end) as alteration
    from probe_trials(tested)
    where problem is null
)

select arms.*, judge_id, dataset, class, unnest(questions) as question
from arms
join audit_scopes using (audit_id)
where alteration is not null;
