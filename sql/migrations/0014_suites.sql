create table pinned_images (image_id integer not null);
comment on table pinned_images is 'One row per image that is in a suite, whole or in part.';

create table pinned_cutouts (cutout_id integer not null);
comment on table pinned_cutouts is 'One row per cut-out that is in a suite.';
