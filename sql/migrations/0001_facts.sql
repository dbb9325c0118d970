-- The large tables have no primary key, which would triple the file. Their writes anti-join
-- inside the transaction instead. Columns are described in glossary.toml.

create table datasets (
    dataset varchar primary key,
    source varchar not null,
    format varchar not null,
    folder varchar not null
);
comment on table datasets is 'One row per ingested dataset.';

create table images (
    image_id integer not null,
    content_hash varchar not null,
    salt bigint not null,
    width integer not null,
    height integer not null,
    orientation integer not null,
    perceptual_hash ubigint not null
);
comment on table images is 'One row per distinct picture, wherever its files are.';

create table files (
    folder varchar not null,
    image varchar not null,
    bytes bigint not null,
    modified_ns bigint not null,
    image_id integer not null
);
comment on table files is 'One row per image file as last read, so that it is not read again.';

create table dataset_images (
    dataset varchar not null,
    image_id integer not null,
    image varchar not null,
    other_paths varchar[] not null,
    url varchar,
    split varchar,
    original_id integer not null,
    exhaustive boolean not null,
    problem varchar
);
comment on table dataset_images is 'One row per image of a dataset.';

create table skipped_files (
    dataset varchar not null,
    image varchar not null,
    problem varchar not null
);
comment on table skipped_files is 'One row per listed file that ingest could not use.';

create table classes (
    dataset varchar not null,
    class varchar not null,
    supercategory varchar
);
comment on table classes is 'One row per class of a dataset.';

create table labels (
    dataset varchar not null,
    class varchar not null,
    image_id integer not null,
    present boolean,
    area double,
    erased_by varchar,
    erasure varchar,
    regions varchar
);
comment on table labels is
    'One row per stated label. With no row a class is absent from an exhaustive image, else unknown.';

create table exclusions (
    dataset varchar not null,
    class varchar not null,
    image_id integer not null
);
comment on table exclusions is 'One row per image taken out of the pools of a class.';

create table cues (
    cue_id integer primary key,
    cue varchar not null,
    salt bigint not null
);
comment on table cues is 'One row per text that a detector looks for.';

create table class_cues (
    class varchar not null,
    cue_id integer not null,
    origin varchar not null,
    state varchar not null check (state in ('active', 'removed', 'rejected')),
    reason varchar
);
comment on table class_cues is 'One row per cue ever listed for a class.';

create table proposals (
    llm varchar not null,
    prompt varchar not null,
    response varchar not null
);
comment on table proposals is 'One row per reply of a language model that was asked for cues.';

create table detectors (
    detector_id integer primary key,
    name varchar not null,
    digest varchar not null,
    checkpoint varchar not null,
    revision varchar not null,
    dtype varchar not null,
    options varchar not null,
    folder_stamp varchar,
    address varchar
);
comment on table detectors is 'One row per detector identity: all that changes its scores.';

create table judges (
    judge_id integer primary key,
    name varchar not null,
    digest varchar not null,
    checkpoint varchar not null,
    revision varchar not null,
    dtype varchar not null,
    options varchar not null,
    folder_stamp varchar,
    address varchar
);
comment on table judges is 'One row per identity of a model under test: all that changes its answers.';

create table rankings (
    ranking_id integer primary key,
    dataset varchar not null,
    class varchar not null,
    task varchar not null check (task in ('recognition', 'hallucination', 'masked')),
    negatives varchar not null check (negatives in ('all', 'related')),
    detector_id integer not null
);
comment on table rankings is 'One row per pool of images and the detector that ranks it.';

create table audits (
    audit_id integer primary key,
    ranking_id integer not null,
    judge_id integer not null,
    prompt_set varchar not null,
    templates varchar[] not null,
    questions varchar[] not null,
    k integer not null
);
comment on table audits is 'One row per ranking, judge and prompt set.';

create table audit_cues (
    audit_id integer not null,
    cue_id integer not null,
    judged boolean not null
);
comment on table audit_cues is 'One row per cue that an audit was asked to cover.';

create table detections (
    detector_id integer not null,
    image_id integer not null,
    cue_id integer not null,
    score float not null,
    x0 float,
    y0 float,
    x1 float,
    y1 float
);
comment on table detections is 'One row per detector, image and cue: the best box and its score.';

create table judgments (
    judge_id integer not null,
    image_id integer not null,
    alteration varchar not null,
    question varchar not null,
    response varchar not null,
    answer varchar not null check (answer in ('yes', 'no', 'unclear')),
    p_yes double,
    input_tokens integer,
    output_tokens integer
);
comment on table judgments is 'One row per judge, image, alteration and question.';

create table failures (
    judge_id integer not null,
    image_id integer not null,
    alteration varchar not null,
    question varchar not null,
    problem varchar not null
);
comment on table failures is 'One row per question that got no reply and will be asked again.';

create table runs (
    run_id integer primary key,
    stage varchar not null,
    subject varchar not null,
    claim varchar not null,
    state varchar not null check (state in ('running', 'done', 'failed', 'interrupted')),
    started_at timestamp not null,
    updated_at timestamp not null,
    total bigint not null,
    done bigint not null,
    failed bigint not null
);
comment on table runs is 'One row per run of a stage that had work to do.';
