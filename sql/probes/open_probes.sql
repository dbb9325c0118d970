-- Ask for $images images an experiment of each pair in $audits and $cues.
create or replace temp table opened as
select audit_id, cues.cue_id
from (select unnest($audits::integer[]) as audit_id, unnest($cues::varchar[]) as cue)
join cues using (cue);

insert into probed_cues (audit_id, cue_id, images)
select audit_id, cue_id, $images from opened anti join probed_cues using (audit_id, cue_id);

-- A probe never shrinks, so that asking for fewer images cannot undo a result.
update probed_cues
set images = $images
from opened
where probed_cues.audit_id = opened.audit_id
    and probed_cues.cue_id = opened.cue_id
    and probed_cues.images < $images;
