-- One row per (dataset, class) of the named table and image from which a control may be cut: it
-- is labelled absent, readable, not excluded, and no detector finds the class in it.
create or replace macro possible_donors(asked) as table
select
    truth.dataset, truth.class, truth.image_id, files.folder, files.image, files.content_hash,
    files.width, files.height
from known_labels(asked) as truth
join image_files as files using (dataset, image_id)
anti join exclusions using (dataset, class, image_id)
anti join (from own_name_scores where finds_it) using (class, image_id)
where not truth.present;
