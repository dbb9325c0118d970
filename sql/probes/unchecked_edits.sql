-- One row per edit that pastes a cut-out which may no longer be used, or changes a cue that is not
-- checked to be there. The user may have rejected it, or a label may have changed.
create or replace view unchecked_edits as
with made as (
    select experiments.*, rankings.detector_id, edits.image_id, edits.cutout_id
    from edits
    join experiments using (experiment_id)
    join rankings on rankings.ranking_id = experiments.ranking_id
    where edits.problem is null and not experiments.predates_checks
),

pasting as (from made where cutout_id is not null),

erasing as (from made where side = 'top')

select experiment_id, image_id
from pasting
anti join usable_cutouts('pasting') using (dataset, class, cue_id, cutout_id)

union

select experiment_id, image_id from shown_cues('erasing') where shows is not true or is_rejected;
