-- The rows of a table of finding_codes, with `reason` and `picture_warnings`: its codes in words.
create or replace macro finding_sentences(coded_findings) as table
select
    *,
    case
        when is_significant(rare_p) and not is_significant(coalesce(same_size_p, p_adjusted)) then printf(
            'The gap of %d points in the pictures that show the cue is more than luck', points(shown_gap))
        when same_size_p is null or goes_with_size
            then printf('The gap of %d points is more than luck', points(gap))
        else printf(
            'A gap of %d points among objects of the same size is more than luck',
            points(same_size_gap))
    end as association,
    case
        when standing in ('unmeasured', 'inconclusive') then ''
        when is_there then printf(
            ' The model says yes %d%% of the time in the %d pictures that show ''%s'', and %d%% in '
            || 'those that rank lowest for it.',
            points(shown_rate), shown, cue, points(rate_without))
        when standing = 'confirmed' then ''
        when is_checked and coalesce(named_instead, labelled_instead) is null
            then ' No other label stands out in them.'
        when is_checked then concat(
            ' The detector''s boxes look like: ' || named_instead || '.',
            ' The labels show: ' || labelled_instead || '.')
        when seen_top < 0.5 then printf(
            ' The pictures rank high for ''%s'', but a judge saw it in only %d%% of them.',
            cue, points(seen_top))
        else printf(' The pictures rank high for ''%s'', and were not checked to show it.', cue)
    end as about_pictures,
    case standing when 'unmeasured' then 'No gap could have shown: ' else '' end
    || case reason_code
        when 'edit_moves_answers' then printf(
            '%s ''%s'' moves the yes-rate by %d points against a control (%d to %d, on %d pictures%s)',
            edit.verb, cue,
            points(edit.effect), points(edit.ci_low), points(edit.ci_high), edit.images,
            case when edit.cutouts < edit.images then printf(' and %d cut-outs', edit.cutouts) else '' end)
        when 'confirmed_by_sweep' then concat(
            association,
            printf(
                ', and a sweep has confirmed the cause (%d points, %d to %d)',
                points(swept.effect), points(swept.ci_low), points(swept.ci_high)),
            case when edit.effect is not null then printf(
                '. The audit''s own probe did not settle it (%s: %d points, %d to %d)',
                edit.experiment, points(edit.effect), points(edit.ci_low), points(edit.ci_high)) end)
        when 'cue_not_shown' then concat(
            association,
            printf(
                ', but ''%s'' is in %s of the %d pictures that were checked',
                cue, case when shown = 0 then 'none' else 'only ' || shown end, looked_at),
            case when shown >= least(fewest_examples(), k / 2)
                then printf(', and their gap is %d', points(shown_gap)) end,
            case when isolated_gap is not null or goes_with_size
                then '. The objects themselves also differ between the groups' end)
        when 'mostly_unclear'
            then printf('%.0f%% of the answers were neither yes nor no', 100 * unclear_share)
        when 'equal_scores' then 'the scores are all equal, so they rank nothing'
        when 'small_groups' then printf('groups of %d are too small, and %d is the least', k, smallest_group())
        when 'always_wrong'
            then printf('%.0f%% of the answers were wrong, with any cue or none', 100 * wrong_share)
        when 'screened_within_luck' then printf(
            'The cue that did best in screening has a gap of %d points, which is not more than luck',
            points(gap))
        when 'within_luck' then printf(
            'The largest gap, %d points, is not more than luck, and none is above %d',
            points(gap), ceil(100 * gap_at_most)::integer)
        when 'gap_in_objects' then printf(
            'The gap of %d points lies in the objects: with all else painted out it is still %d',
            points(gap), points(isolated_gap))
        when 'object_size' then concat(
            printf('The gap of %d points goes with the objects'' size', points(gap)),
            case when size_without > 0 and size_with >= 1.5 * size_without
                then printf(' (%.1f times as large with the cue)', size_with / size_without) end,
            coalesce(
                printf(': at the same size it is %d, which may be luck', points(same_size_gap)),
                ', and the groups have no objects of the same size to compare'))
        when 'not_confirmed' then concat(
            association,
            printf(
                ', but editing the pictures did not confirm it (%s: %d points, %d to %d',
                edit.experiment, points(edit.effect), points(edit.ci_low), points(edit.ci_high)),
            case when opposing_edit.experiment <> edit.experiment then printf(
                '; %s points the other way, by %d',
                opposing_edit.experiment, -points(opposing_edit.effect)) end,
            ')')
        when 'unchecked_probe'
            then association || ', but its probe pasted or erased things that have not passed a check'
        when 'too_few_cutouts' then concat(
            association,
            printf(', but pasting takes %d checked cut-outs, and it has %d', fewest_examples(), usable_cutouts),
            case when edit.cutouts >= fewest_examples() then printf(
                '. The experiment %s did not confirm it (%d points, %d to %d)',
                edit.experiment, points(edit.effect), points(edit.ci_low), points(edit.ci_high)) end)
        when 'too_few_edits' then concat(
            association,
            printf(', but no experiment edited the %d pictures that could confirm it', fewest_examples()),
            ' (' || nullif(array_to_string(obstacles, '; '), '') || ')')
        when 'no_probe_result' then association || ', and no experiment on the cue has a result'
        when 'not_probed' then association
    end
    || '.' || about_pictures as reason,
    list_transform(picture_codes, lambda code: case code
        when 'cue_is_object' then printf(
            'the cue''s box lies on the object in %.0f%% of its pictures, so it may be the '
            || 'object itself', 100 * on_object)
        when 'look_alike' then printf(
            'the detector takes the cue for the object in %.0f%% of its pictures, so the model '
            || 'may be mistaking one for the other', 100 * on_object)
        when 'suspect_labels' then printf(
            'suspect labels carry the gap: without %d of %d pictures, which may hold the '
            || 'object, it is %.0f points and not %.0f',
            suspects, 2 * k, 100 * coalesce(gap_without_suspects, 0), 100 * gap)
    end) as picture_warnings
from query_table(coded_findings);
