-- One row per finished audit: its best-supported cue, how that stands, and why.
create or replace view findings as
with measured_cues as (from cue_statistics('tested_cues') where is_candidate)

from finding_columns('measured_cues', 'probes');
