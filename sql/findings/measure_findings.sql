-- Leave the probes and findings of `chosen_statistics` in temporary tables.
create or replace temp table chosen_probes as
from probe_effects('chosen_cues');

create or replace temp table chosen_findings as
from finding_columns('chosen_statistics', 'chosen_probes');

-- What CSV and JSON give after the columns of best_cues or gaps.
create or replace temp view finding_beside as
select
    audit_id, standing, reason, cue as finding_cue, effect, similar_cues,
    warnings as finding_warnings, gap_without_suspects
from chosen_findings;
