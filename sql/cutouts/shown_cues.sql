-- The rows of a table with dataset, detector_id, image_id and cue_id, each with whether the picture
-- `shows` the cue. A label decides, or else a witness's look at the detector's box, unless the user has
-- rejected what it saw. Null is unchecked.
create or replace macro shown_cues(cue_pictures) as table
select
    given.*,
    case
        when cue_label.image_id is not null then cue_label.present
        when labelled.class is not null and listed.exhaustive then false
    end as by_label,
    rejection.image_id is not null as is_rejected,
    coalesce(by_label, looked.shows and not is_rejected) as shows,
    cue_label.regions as cue_regions, cue_label.erasure as cue_erasure,
    looked.witness_id, looked.witness_name
from query_table(cue_pictures) as given
join dataset_images as listed on listed.dataset = given.dataset and listed.image_id = given.image_id
left join labelled_cues as labelled
    on labelled.dataset = given.dataset and labelled.cue_id = given.cue_id
left join labels as cue_label
    on cue_label.dataset = given.dataset
    and cue_label.class = labelled.class
    and cue_label.image_id = given.image_id
left join box_checks as looked
    on looked.detector_id = given.detector_id
    and looked.image_id = given.image_id
    and looked.cue_id = given.cue_id
left join (select distinct image_id, cue_id from stored_cutouts where rejected) as rejection
    on rejection.image_id = given.image_id and rejection.cue_id = given.cue_id;
