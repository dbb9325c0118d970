-- Ask for $images images an experiment of each pair in $audits and $cues, with the `kinds`
-- of experiment that there are. $probed holds those audits, and any whose probes were begun before.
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

-- An audit that is probed again moves on to experiments whose edits are checked.
update probed_cues set predates_checks = false where audit_id in $probed::integer[] and predates_checks;

-- Audits of one ranking share its experiments, so that their judges see the same pictures.
insert into experiments by name
select
    *,
    (select coalesce(max(experiment_id), 0) from experiments)
        + row_number() over (order by ranking_id, cue_id, experiment) as experiment_id
from (
    select distinct ranking_id, dataset, class, cue_id, kinds.*
    from probed_cues
    join audit_scopes using (audit_id)
    join tasks using (task)
    join kinds on kinds.side <> 'both' or (tasks.present and not tasks.blacks_out)
    where audit_id in $probed::integer[]
)
anti join (from experiments where not predates_checks) using (ranking_id, cue_id, experiment);
