-- What may have fooled the audit of one cue, as short phrases.
create or replace macro warnings_about(
    k, prompts, score_with, unclear, size_with, size_without, scenes_with, scenes_without,
    seems_blind, trained, samples, refuses_logprobs
) as
    list_filter(
        [
            case when seems_blind then 'the model seems to get no pictures from its server' end,
            case when samples then 'the answers are samples, as the temperature was not 0' end,
            case when refuses_logprobs then 'the server refused to give P(yes)' end,
            case when trained > 0
                then printf('%d pictures that went out for training are left out', trained) end,
            case when score_with < 0.05
                then printf('the detector barely saw the cue (median score %.3f)', score_with) end,
            case when unclear > 0.1 * 2 * k * prompts
                then printf('%d of %d answers were unclear', unclear, 2 * k * prompts) end,
            case when size_without > 0 and size_with >= 2 * size_without
                then printf('objects are %.1f times smaller without the cue',
                    size_with / size_without) end,
            case when size_with > 0 and size_without >= 2 * size_with
                then printf('objects are %.1f times smaller with the cue',
                    size_without / size_with) end,
            case when least(scenes_with, scenes_without) < 0.9 * k
                then printf('near-duplicates: %d and %d distinct scenes in groups of %d',
                    scenes_with, scenes_without, k) end
        ],
        lambda phrase: phrase is not null
    );
