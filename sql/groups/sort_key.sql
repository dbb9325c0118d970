-- A 32-bit score as a double, with a tie-breaker in the extra digits. The tie-breaker depends on
-- both image and cue, so tied images are in a different order for every cue.
create or replace macro sort_key(score, image_salt, cue_salt) as
    score::double
    + (abs(score::double) * 1e-8 + 1e-200) * (mix_salts(image_salt, cue_salt) / 2147483647);
