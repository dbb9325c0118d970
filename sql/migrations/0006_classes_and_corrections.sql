-- The view `labels` now lays the user's corrections over what the dataset states.
alter table labels rename to stated_labels;

create table corrections (
    dataset varchar not null,
    class varchar not null,
    image_id integer not null,
    present boolean not null
);
comment on table corrections is 'One row per label that the user has set, or has confirmed.';

create table phrases (class varchar not null, phrase varchar not null, cue_id integer not null);
comment on table phrases is 'One row per class that is put to the models in other words than its name.';

create table lookalikes (class varchar not null, lookalike varchar not null);
comment on table lookalikes is 'One row per class whose pictures stay out of another''s hallucination pool.';

alter table audits add column phrase varchar;

alter table class_cues add column auc double;
alter table class_cues add column score_present double;
alter table class_cues add column score_absent double;
alter table class_cues add column inside double;
