-- What may have fooled the audit of one cue, as short phrases.
create or replace macro warnings_about(
    k, prompts, score_with, unclear, size_with, size_without, scenes_with, scenes_without
) as
    list_filter(
        [
            if(score_with < 0.05,
                printf('the detector barely saw the cue (median score %.3f)', score_with), null),
            if(unclear > 0.1 * 2 * k * prompts,
                printf('%d of %d answers were unclear', unclear, 2 * k * prompts), null),
            if(size_without > 0 and size_with >= 2 * size_without,
                printf('objects are %.1f times smaller without the cue', size_with / size_without),
                null),
            if(size_with > 0 and size_without >= 2 * size_with,
                printf('objects are %.1f times smaller with the cue', size_without / size_with),
                null),
            if(least(scenes_with, scenes_without) < 0.9 * k,
                printf('near-duplicates: %d and %d distinct scenes in groups of %d',
                    scenes_with, scenes_without, k),
                null)
        ],
        lambda phrase: phrase is not null
    );
