-- One row per dataset, class and cue that the probes of $audits paste, with the pictures that were cut
-- from for it before edits were checked.
select
    dataset, class, cue, detector_id,
    list(distinct earlier.image_id) filter (earlier.image_id is not null) as earlier_donors
from tested_cues
semi join probed_cues using (audit_id, cue_id)
left join (
    select ranking_id, cue_id, listed.image_id
    from edits
    join experiments using (experiment_id)
    join dataset_images as listed on listed.dataset = experiments.dataset and listed.image = donors[1]
    where predates_checks
) as earlier using (ranking_id, cue_id)
where audit_id in $audits::integer[]
group by dataset, class, cue, detector_id
order by dataset, class, cue;
