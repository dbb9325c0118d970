create table witnesses (
    witness_id integer primary key,
    name varchar not null,
    digest varchar not null,
    checkpoint varchar not null,
    revision varchar not null,
    dtype varchar not null,
    options varchar not null,
    folder_stamp varchar,
    address varchar
);
comment on table witnesses is 'One row per identity of a model that checks what a box shows.';

create table box_checks (
    detector_id integer not null,
    image_id integer not null,
    cue_id integer not null,
    witness_id integer not null,
    shows boolean not null,
    witness_name varchar not null
);
comment on table box_checks is 'One row per detection that a witness has looked at: the latest look.';

create table stored_cutouts (
    cutout_id integer not null,
    cue_id integer not null,
    found_by varchar not null,
    dataset varchar,
    image_id integer,
    file varchar,
    content_hash varchar not null,
    width integer not null,
    height integer not null,
    x0 double not null,
    y0 double not null,
    x1 double not null,
    y1 double not null,
    mask varchar,
    erasure varchar,
    witness_id integer,
    shows boolean,
    witness_name varchar,
    cut_from varchar,
    carries varchar[] default [],
    rejected boolean default false
);
comment on table stored_cutouts is 'One row per cue and picture that a cut-out was tried from.';

create table probe_looks (
    audit_id integer not null,
    experiment_id integer not null,
    images integer not null
);
comment on table probe_looks is 'One row per number of images at which an experiment had a result.';

alter table edits add column cutout_id integer;

-- Until now nothing checked what was pasted or erased. Those experiments are kept as they are.
alter table experiments add column predates_checks boolean default false;
update experiments set predates_checks = true where side <> 'both';

alter table probed_cues add column predates_checks boolean default false;
update probed_cues set predates_checks = true;
