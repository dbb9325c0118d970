-- One row per member of the top or bottom K of a cue in an audit.
create or replace view cue_groups as
with everyone as (from group_members('tested_cues'))

select
    scopes.dataset, members.class, scopes.task, scopes.model, scopes.detector, cues.cue,
    members.side, listed.image, members.score, members.rank, members.erased_by, scopes.negatives,
    scopes.prompt_set, members.audit_id
from without_trained('everyone') as members
join audit_scopes as scopes using (audit_id, class)
join cues using (cue_id)
join dataset_images as listed using (dataset, image_id)
where not members.removed;
