create table sweeps (
    judge_id integer not null,
    dataset varchar not null,
    classes varchar[] not null,
    cues varchar[] not null,
    images integer not null,
    finished boolean not null
);
comment on table sweeps is 'One row per sweep that was asked for.';

create table swept_pairs (
    judge_id integer not null,
    dataset varchar not null,
    class varchar not null,
    cue_id integer not null,
    stage varchar not null,
    question varchar not null,
    labelled_as varchar,
    images integer not null,
    last_paste_id integer not null,
    chances integer not null,
    look integer not null
);
comment on table swept_pairs is 'One row per judge, class and cue at each stage of a sweep that it reached.';

create table sweep_pastes (
    paste_id integer not null,
    dataset varchar not null,
    stage varchar not null,
    cue_id integer not null,
    cutout_id integer not null,
    image_id integer not null,
    with_alteration varchar not null,
    without_alteration varchar,
    control_image_id integer
);
comment on table sweep_pastes is
    'One row per cut-out that a sweep pastes into a background. All judges are shown the same pictures.';

create table lost_pastes (judge_id integer not null, paste_id integer not null);
comment on table lost_pastes is 'One row per paste whose picture could no longer be made for a judge.';

create table sweep_photographs (
    dataset varchar not null,
    class varchar not null,
    cue_id integer not null,
    image_id integer not null
);
comment on table sweep_photographs is 'One row per unedited picture that shows a swept cue and not the class.';

create table class_kinds (class varchar not null, cue_id integer not null);
comment on table class_kinds is 'One row per cue that is a swept class itself, or a kind of it.';

create table cutout_contents (
    cutout_id integer not null,
    class varchar not null,
    score double not null,
    share double not null
);
comment on table cutout_contents is 'One row per cut-out and class that a detector has looked for in it.';
