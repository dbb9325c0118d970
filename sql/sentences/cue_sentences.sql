-- The rows of a table of cue_warning_codes, with `warnings`: a short phrase for each code.
create or replace macro cue_sentences(coded_cues) as table
select
    *,
    list_transform(warning_codes, lambda code: case code
        when 'no_pictures' then 'the model seems to get no pictures from its server'
        when 'sampled_answers' then 'the answers are samples, as the temperature was not 0'
        when 'no_p_yes' then 'the server refused to give P(yes)'
        when 'trained_on' then printf('%d pictures that went out for training are left out', trained)
        when 'cue_not_seen'
            then printf('the detector barely saw the cue (median score %.3f)', score_with)
        when 'unclear_answers' then printf('%d of %d answers were unclear', unclear, 2 * k * prompts)
        when 'smaller_without_cue'
            then printf('objects are %.1f times smaller without the cue', size_with / size_without)
        when 'smaller_with_cue'
            then printf('objects are %.1f times smaller with the cue', size_without / size_with)
        when 'near_duplicates' then printf(
            'near-duplicates: %d and %d distinct scenes in groups of %d',
            scenes_with, scenes_without, k)
    end) as warnings
from query_table(coded_cues);
