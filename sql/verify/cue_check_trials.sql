-- The trials that ask $judge whether a cue is visible, in each member of its two groups, for the pairs
-- in $audits and $cues.
with wanted as (
    select unnest($audits::integer[]) as audit_id, unnest($cues::varchar[]) as cue
),

tested as (
    from tested_cues semi join wanted using (audit_id, cue)
)

select
    $judge::integer as judge_id, scopes.dataset, members.image_id, '' as alteration,
    visibility_question(cues.cue) as question, 0 as turn, audit_id, cues.cue, members.side
from group_members('tested') as members
join cues using (cue_id)
join audit_scopes as scopes using (audit_id)
