-- One row per trial that a suite takes of one judge's $swept_pairs and $audits: the whole of each sweep,
-- and $most pictures of the strongest experiment on each pair that a probe has confirmed for any judge.
-- None has anything in it that went out for training.
with swept as (from sweep_trials($swept_pairs) where is_asked),

swept_cutouts as (select distinct cutout_id, class, labelled_as from swept),

-- The screen of a sweep only chooses what to confirm, but here it decides.
carrying as (
    select class, image_id, with_alteration
    from swept
    join (from with_contents('swept_cutouts') where carries) using (cutout_id, class)
),

of_sweeps as (
    select
        dataset, class, false as present, cue_id, stage = 'screen' as in_screen, image_id, question,
        swept.cutout_id, with_alteration, without_alteration, [donor_id, control_image_id] as donors
    from swept
    left join (select distinct paste_id, control_image_id from sweep_pastes) using (paste_id)
    anti join carrying using (class, image_id, with_alteration)
),

probed as (from tested_cues semi join query_table($audits) using (audit_id)),

strongest as (
    select audit_id, experiment_id
    from probe_effects('probed')
    semi join (from probes where confirms) using (dataset, class, task, cue)
    semi join (from experiments where side <> 'both') using (experiment_id)
    where complete and checked and task <> 'masked'
    qualify 1 = row_number() over (
        partition by dataset, class, task, cue order by effect desc nulls last, experiment, prompt_set, audit_id
    )
),

edited as (
    from probe_trials('probed')
    semi join strongest using (audit_id, experiment_id)
    where problem is null
    qualify row_number() over (partition by audit_id, experiment_id order by rank) <= $most
),

of_probes as (
    select
        scopes.dataset, scopes.class, task = 'recognition' as present, cue_id, false as in_screen,
        edited.image_id, unnest(questions) as question, edited.cutout_id,
        edited.with_alteration, edited.without_alteration,
        (
            select list(donor.image_id)
            from dataset_images as donor
            where donor.dataset = scopes.dataset and donor.image in edits.donors
        ) as donors
    from edited
    join audit_scopes as scopes using (audit_id)
    join edits using (experiment_id, image_id)
),

untrained as (
    from (from of_sweeps union all by name from of_probes)
    qualify not bool_or(
        list_has_any(list_append(donors, image_id), (select list(image_id) from training_images))
        or cutout_id in (select cutout_id from training_cutouts)
    ) over (partition by image_id, with_alteration) is true
),

arms as (
    select
        *,
        unnest(if(in_screen, ['screen'], ['with cue', 'without cue'])) as part,
        unnest(if(in_screen, [with_alteration], [with_alteration, without_alteration])) as alteration
    from untrained
    qualify in_screen or fewest_examples() <= count(distinct coalesce(cutout_id, -image_id))
        over (partition by class, present, cue_id, in_screen)
)

select
    dataset, image_id, alteration, question, class, present, part, cue, cutout_id,
    if(in_screen, '', with_alteration) as scene,
    coalesce('cut-out ' || cutout_id, 'image ' || image_id) as unit,
    [donor for donor in coalesce(donors, []) if donor is not null] as donors
from arms
join cues using (cue_id);
