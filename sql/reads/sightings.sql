-- Leave in the temporary table `sightings` one row per member of a group of the best cues in
-- $audits and $cues, with the question in $questions that asks whether the cue is visible.
create or replace temp table sightings as
with best as (
    select
        unnest($audits::integer[]) as audit_id,
        unnest($cues::varchar[]) as cue,
        unnest($questions::varchar[]) as question
),

tested as (
    from tested_cues semi join best using (audit_id, cue)
)

select audit_id, scopes.dataset, best.cue, members.side, members.image_id, best.question
from group_members('tested') as members
join best using (audit_id)
join audit_scopes as scopes using (audit_id);
