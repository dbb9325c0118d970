create table probed_cues (
    audit_id integer not null,
    cue_id integer not null,
    images integer not null
);
comment on table probed_cues is 'One row per cue of an audit that was asked to be probed.';

-- Judges that share a ranking share these, so that they are shown the same pictures.
create table edits (
    ranking_id integer not null,
    cue_id integer not null,
    experiment varchar not null,
    image_id integer not null,
    erasure varchar,
    donors varchar[] not null,
    problem varchar,
    with_alteration varchar,
    with_recipe varchar,
    without_alteration varchar,
    without_recipe varchar
);
comment on table edits is
    'One row per image of an experiment: the recipes of its two arms, or why it is left out.';
