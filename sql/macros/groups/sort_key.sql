-- A score with its tie-breaker in the digits that a double has beyond a float. The product of the
-- salts orders tied images differently for every cue, far more cheaply than a hash per row.
create or replace macro sort_key(score, image_salt, cue_salt) as
    score::double
    + (abs(score::double) * 1e-8 + 1e-200) * (image_salt * cue_salt % 2147483647 / 2147483647);
