-- The rows of `gaps` with groups of any size. A cue is complete if those groups are judged.
create or replace macro gaps_at(size) as table
with resized as not materialized (select * replace (size::integer as k) from tested_cues),

measured_cues as (from cue_statistics('resized'))

from gap_columns('measured_cues');
