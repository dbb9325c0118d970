-- The rows of a table of supported_cues, with the standing, a code for its reason, and codes for
-- what picture_checks found doubtful. finding_sentences puts the codes into words.
create or replace macro finding_codes(supported_rows) as table
with examined as (
    select
        candidate.*, on_object, suspects, tasks.present, named_instead, labelled_instead, swept,
        case when is_checked then shown / k else seen_by_judge end as seen_top,
        any_significant or is_same_size_best or is_supported as beyond_luck,
        same_size_p is not null and not (is_same_size_best or is_supported) as goes_with_size,
        case when suspects > 0 then difference_without_suspects / prompts end
            as gap_without_suspects,
        case when tasks.present and not tasks.blacks_out then 1 - yes_share else yes_share end
            as wrong_share
    from query_table(supported_rows) as candidate
    join picture_checks(supported_rows) using (audit_id, class)
    left join shown_instead(supported_rows) using (audit_id, class)
    left join confirmed_by_sweeps using (dataset, model, class, cue, task)
    join tasks using (task)
),

explained as (
    select
        *,
        case
            when confirmed then 'edit_moves_answers'
            when unclear_share > 0.5 then 'mostly_unclear'
            when not ranks then 'equal_scores'
            when k < smallest_group() then 'small_groups'
            when wrong_share >= 0.95 and not (any_significant or is_supported) then 'always_wrong'
            when not beyond_luck
                then case when adaptive then 'screened_within_luck' else 'within_luck' end
            when is_checked and not is_there then 'cue_not_shown'
            when isolated_gap is not null then 'gap_in_objects'
            when goes_with_size then 'object_size'
            when swept is not null then 'confirmed_by_sweep'
            when not edits_checked then 'unchecked_probe'
            when edits_complete and usable_cutouts < fewest_examples() then 'too_few_cutouts'
            when edit.cutouts >= fewest_examples() then 'not_confirmed'
            when edits_complete then 'too_few_edits'
            when probed then 'no_probe_result'
            else 'not_probed'
        end as reason_code
    from examined
)

select
    *,
    case
        when reason_code in ('edit_moves_answers', 'confirmed_by_sweep') then 'confirmed'
        when reason_code in (
            'not_confirmed', 'unchecked_probe', 'too_few_cutouts', 'too_few_edits', 'no_probe_result',
            'not_probed'
        ) then 'associated'
        when reason_code = 'cue_not_shown' then 'unseen'
        when reason_code in ('gap_in_objects', 'object_size') then 'confounded'
        when reason_code in ('screened_within_luck', 'within_luck') then 'inconclusive'
        else 'unmeasured'
    end as standing,
    list_filter(
        [
            case when on_object >= 0.25 and present then 'cue_is_object' end,
            case when on_object >= 0.25 and not present then 'look_alike' end,
            case when gap > 0 and suspects > 0 and coalesce(gap_without_suspects, 0) <= 2 / 3 * gap
                then 'suspect_labels' end
        ],
        lambda code: code is not null
    ) as picture_codes
from explained;
