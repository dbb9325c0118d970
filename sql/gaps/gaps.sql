-- One row per cue of an audit, at the K that the audit was last judged with.
create or replace view gaps as
with measured_cues as (from cue_statistics('tested_cues'))

from gap_columns('measured_cues');
