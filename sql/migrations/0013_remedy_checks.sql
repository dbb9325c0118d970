create table training_cutouts (cutout_id integer not null, last_judge_id integer not null);
comment on table training_cutouts is 'One row per cut-out of the user that has gone out in a training set.';

create table remedy_checks (
    dataset varchar not null,
    class varchar not null,
    labelled_as varchar,
    cue_id integer not null,
    question varchar not null,
    image_id integer not null,
    present boolean not null,
    last_judge_id integer not null
);
comment on table remedy_checks is
    'One row per unedited picture on which a remedy is judged. It shows the class, or else the cue.';
