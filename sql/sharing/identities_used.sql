-- One row per judge and detector of the audits in $chosen_audits.
select 'model' as role, name, checkpoint, revision, dtype, options
from judges
semi join query_table($chosen_audits) using (judge_id)

union all

select 'detector' as role, name, checkpoint, revision, dtype, options
from detectors
semi join query_table($chosen_audits) using (detector_id)

order by role desc, name;
