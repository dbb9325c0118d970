-- A score with its tie-breaker in the digits that a double has beyond a float. Tied images are
-- in another order for every cue.
create or replace macro sort_key(score, image_salt, cue_salt) as
    score::double
    + (abs(score::double) * 1e-8 + 1e-200) * (mixed(image_salt, cue_salt) / 2147483647);
