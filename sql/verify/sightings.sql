-- Leave in the temporary table `sightings` one row per member of a group of the pairs in $audits
-- and $cues, with the question that asks whether the cue is visible.
create or replace temp table sightings as
with wanted as (
    select
        unnest($audits::integer[]) as audit_id,
        unnest($cues::varchar[]) as cue
),

tested as (
    from tested_cues semi join wanted using (audit_id, cue)
)

select
    audit_id, scopes.dataset, cues.cue, members.side, members.image_id,
    visibility_question(cues.cue) as question
from group_members('tested') as members
join cues using (cue_id)
join audit_scopes as scopes using (audit_id);
