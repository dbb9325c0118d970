-- One row per cue of an audit, at the K that the audit was last judged with.
create or replace view gaps as
from gaps_for('tested_cues');
