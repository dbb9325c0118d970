-- What picture_checks found to doubt, as short phrases.
create or replace macro picture_warnings(present, k, gap, on_object, suspects, gap_without_suspects) as
    list_filter(
        [
            case
                when on_object < 0.25 then null
                when present then printf(
                    'the cue''s box lies on the object in %.0f%% of its pictures, so it may be the '
                    || 'object itself', 100 * on_object)
                else printf(
                    'the detector takes the cue for the object in %.0f%% of its pictures, so it may '
                    || 'be a look-alike and no context', 100 * on_object)
            end,
            case when gap > 0 and suspects > 0 and coalesce(gap_without_suspects, 0) <= 2 / 3 * gap
                then printf(
                    'suspect labels carry the gap: without %d of %d pictures, which may hold the '
                    || 'object, it is %.0f points and not %.0f',
                    suspects, 2 * k, 100 * coalesce(gap_without_suspects, 0), 100 * gap)
            end
        ],
        lambda phrase: phrase is not null
    );
