-- One plain sentence that says why a finding has its standing.
create or replace macro reason_for(
    standing, cue, fault, gap, gap_at_most, same_size_gap, same_size_p, size_with, size_without,
    probed, edit, isolated_gap, seen_top, adaptive
) as
    case
        when standing = 'confirmed' then printf(
            '%s ''%s'' moves the yes-rate by %d points against a control (%d to %d, on %d pictures)',
            edit.verb, cue,
            points(edit.effect), points(edit.ci_low), points(edit.ci_high), edit.images)
        when standing = 'unmeasured' then 'No gap could have shown: ' || fault
        when standing = 'inconclusive' and adaptive then printf(
            'The cue that did best in screening has a gap of %d points, which is not more than luck',
            points(gap))
        when standing = 'inconclusive' then printf(
            'The largest gap, %d points, is not more than luck, and none is above %d',
            points(gap), ceil(100 * gap_at_most)::integer)
        when standing = 'confounded' and isolated_gap is not null then printf(
            'The gap of %d points lies in the objects: with all else painted out it is still %d',
            points(gap), points(isolated_gap))
        when standing = 'confounded' then concat(
            printf('The gap of %d points goes with the objects'' size', points(gap)),
            case when size_without > 0 and size_with >= 1.5 * size_without
                then printf(' (%.1f times as large with the cue)', size_with / size_without) end,
            coalesce(
                printf(': at the same size it is %d, which may be luck', points(same_size_gap)),
                ', and the groups have no objects of the same size to compare'))
        else concat(
            case when same_size_p is null
                then printf('The gap of %d points is more than luck', points(gap))
                else printf('A gap of %d points among objects of the same size is more than luck',
                    points(same_size_gap))
            end,
            case
                when edit is not null then printf(
                    ', but editing the pictures did not confirm it (%s: %d points, %d to %d)',
                    edit.experiment, points(edit.effect), points(edit.ci_low), points(edit.ci_high))
                when probed then ', and no experiment on the cue has a result'
            end)
    end
    || case when seen_top < 0.5
        then printf('; but a judge saw ''%s'' in only %d%% of its pictures', cue, points(seen_top))
        else ''
    end
    || '.';
