-- The mean, over five folds, of the yes difference in a fold for the cue that does best outside it.
create or replace macro held_out_difference(candidates) as
    list_avg([
        list_max([
            {outside: cue.folds[fold].outside, tie: cue.salt, inside: cue.folds[fold].inside}
            for cue in candidates
            if cue.folds[fold].outside + cue.folds[fold].inside is not null
        ]).inside
        for fold in range(1, 6)
    ]);
