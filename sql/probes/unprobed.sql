-- One row per edited picture that the probes of $audits still need answers about. With $unedited,
-- also those that are expected once every image is edited.
with tested as (
    from tested_cues where audit_id in $audits::integer[]
),

-- An audit at a time, so that a run which is cut short has some results.
trials as (
    select *, audit_id as turn from probe_arms('tested') where edited or $unedited
)

from unanswered('trials')
