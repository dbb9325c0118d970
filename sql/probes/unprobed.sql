-- One row per edited picture that the probes of $audits still need answers about. With $undrafted,
-- also those that are expected once every edit is drafted.
with tested as (
    from tested_cues where audit_id in $audits
),

arms as (
    select
        trials.audit_id, trials.judge_id, trials.image_id,
        unnest(case
            when drafted then [with_alteration, without_alteration]
            when experiment = 'isolate' then ['isolate ' || class]
            else [concat_ws(' ', arm, experiment, ranking_id, cue_id) for arm in ['with', 'without']]
        end) as alteration
    from probe_trials('tested') as trials
    where problem is null and (drafted or $undrafted)
),

wanted as (
    select arms.*, scopes.dataset, unnest(scopes.questions) as question
    from arms
    join audit_scopes as scopes using (audit_id)
),

lacking as (
    select
        image_id, alteration,
        min(dataset) as dataset,
        min(audit_id) as first_audit,
        list_sort(list_distinct(list(question))) as texts
    from wanted
    anti join judgments using (judge_id, image_id, alteration, question)
    group by image_id, alteration
)

select
    lacking.image_id, files.folder, files.image, files.content_hash, lacking.alteration,
    altered.recipe, files.width, files.height, lacking.texts
from lacking
join image_files as files using (dataset, image_id)
left join recipes('lacking') as altered using (image_id, alteration)
-- An audit at a time, so that a run which is cut short has some results.
order by lacking.first_audit, lacking.image_id, lacking.alteration
