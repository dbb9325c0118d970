-- One row per label, as the dataset states it or as the user has corrected it. With no row, a class
-- is absent from an exhaustive image, and else unknown.
create or replace view labels as
select dataset, class, image_id, present, area, erased_by, erasure, regions
from stated_labels
anti join relabellings using (dataset, class, image_id)

union all

select dataset, class, image_id, present, null, null, null, null from relabellings;
