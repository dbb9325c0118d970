-- DuckDB cannot drop a CHECK, so the three tables whose lists of values will grow are made again
-- without one. The view `tasks` now says which tasks there are.

create temp table old_rankings as from rankings;
drop table rankings;
create table rankings (
    ranking_id integer primary key,
    dataset varchar not null,
    class varchar not null,
    task varchar not null,
    negatives varchar not null,
    detector_id integer not null
);
insert into rankings by name from old_rankings;
drop table old_rankings;
comment on table rankings is 'One row per pool of images and the detector that ranks it.';

create temp table old_class_cues as from class_cues;
drop table class_cues;
create table class_cues (
    class varchar not null,
    cue_id integer not null,
    origin varchar not null,
    state varchar not null,
    reason varchar
);
insert into class_cues by name from old_class_cues;
drop table old_class_cues;
comment on table class_cues is 'One row per cue ever listed for a class.';

create temp table old_runs as from runs;
drop table runs;
create table runs (
    run_id integer primary key,
    stage varchar not null,
    subject varchar not null,
    claim varchar not null,
    state varchar not null,
    started_at timestamp not null,
    updated_at timestamp not null,
    total bigint not null,
    done bigint not null,
    failed bigint not null
);
insert into runs by name from old_runs;
drop table old_runs;
comment on table runs is 'One row per run of a stage that had work to do.';

-- With this list an upgrade drops the definitions that are retired, and none of the user's own.
create table defined_names (kind varchar not null, name varchar not null);
comment on table defined_names is 'One row per view or macro that spurlens has stored in this file.';

insert into defined_names (kind, name)
select 'view', unnest([
    'answers', 'audit_pools', 'audit_scopes', 'audit_states', 'best_cues', 'cue_checks',
    'cue_groups', 'cue_scores', 'excluded_images', 'gaps', 'image_files', 'model_summary',
    'ranking_progress', 'skipped_images', 'suspect_labels', 'tested_cues', 'wanted_cues'
])
union all
select 'macro table', unnest([
    'audit_pools_of', 'best_cues_for', 'comparison', 'comparison_of', 'cue_checks_of',
    'extremes_of', 'gaps_at', 'gaps_for', 'gaps_of', 'known_labels_of', 'luck_of', 'members_of',
    'paired_of', 'pool_sizes_of', 'pools_of', 'rates_of', 'scoring_of', 'shown_above',
    'sides_of', 'summary_of', 'tallies_of'
])
union all
select 'macro', unnest([
    'distinct_scenes', 'fold_gap', 'group_size', 'held_out', 'interval_end', 'normal_quantile',
    'padded_variance', 'salt_of', 'sort_key', 't_quantile', 'utc', 'warnings_about'
]);
