-- One row per trial of the two groups of $cue in $audit, for a finding that no experiment has tested. It
-- takes $most pictures from the extreme end of each. The two of one rank are a unit.
with tested as (from tested_cues where (audit_id, cue) = ($audit, $cue)),

members as (
    select audit_id, image_id, side, row_number() over (partition by side order by rank) as place
    from group_members('tested')
    anti join training_images using (image_id)
),

paired as (from members where place <= $most qualify count(*) over (partition by place) = 2),

enough as (from paired qualify max(place) over () >= fewest_examples())

select
    dataset, image_id, '' as alteration, unnest(questions) as question, class,
    task = 'recognition' as present, side || ' group' as part, $cue as cue, null as cutout_id,
    '' as scene, 'rank ' || place as unit, []::integer[] as donors
from enough
join audit_scopes using (audit_id);
