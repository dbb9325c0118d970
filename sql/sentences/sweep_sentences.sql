-- The rows of a table of sweep_codes with `cue` and the rate outside, with `reason` and `warnings`.
create or replace macro sweep_sentences(coded_pairs) as table
select
    *,
    printf(
        'Pasting in ''%s'' moves %s by %d points against a control (%d to %d, on %d pictures and %d cut-outs).',
        cue, case when on_p_yes then 'P(yes)' else 'the yes-rate' end,
        points(effect), points(ci_low), points(ci_high), pictures, cutouts
    ) as measurement,
    case reason_code
        when 'unfinished' then 'It is not finished.'
        when 'screened' then 'It was only screened, which decides nothing.'
        when 'carries_class' then printf(
            '%d of the %d cut-outs of ''%s'' seem to hold the class, so a yes may be right.',
            len(carrying), all_cutouts, cue)
        when 'too_few_cutouts' then printf(
            'It takes %d checked cut-outs of ''%s'' without the class, and a background for each. It has %d.',
            fewest_examples(), cue, cutouts)
        when 'edit_moves_answers' then concat(
            measurement,
            printf(
                ' The model says yes %d%% of the time with it, and %d%% with the control.',
                points(rate_with), points(rate_without)),
            printf(
                ' In %d unedited %s with the cue and no sign of the class, it says yes %d%% of the time.',
                outside_pictures, case outside_pictures when 1 then 'photograph' else 'photographs' end,
                points(outside_rate)))
        when 'no_pictures' then 'The model seems to get no pictures from its server.'
        when 'mostly_unclear' then printf(
            'In %d%% of the pictures, an answer was neither yes nor no.', points(unclear_share))
        when 'always_yes' then printf(
            'The model says yes %d%% of the time without the cue, which leaves no room for an effect.',
            points(rate_without))
        when 'no_effect' then measurement || case
            when ci_high <= 0 then ' Any rise is ruled out.'
            else printf(' A rise of over %d points is ruled out.', ceil(100 * ci_high)::integer)
        end
        when 'within_luck' then measurement || ' That neither shows an effect nor rules one out.'
    end as reason,
    case when standing = 'confirmed' and 4 * alike_cutouts >= all_cutouts
        then ['look_alike'] else []::varchar[]
    end as warning_codes,
    [
        printf(
            'the detector takes %d of the %d cut-outs for the class, so the model may be mistaking '
            || 'one for the other', alike_cutouts, all_cutouts)
        for code in warning_codes
    ] as warnings
from query_table(coded_pairs);
