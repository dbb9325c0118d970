-- One row per audit, probed cue and experiment: what editing the pictures did to the answers.
create or replace view probes as
from probe_effects('tested_cues');
