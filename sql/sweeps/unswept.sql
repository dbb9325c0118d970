-- The plan for the pairs in $pairs: their edited pictures, or with $outside their unedited ones. With
-- $at_most, also those whose cut-outs have yet to be looked into.
with trials as (
    select
        judge_id, dataset, image_id, question, 0 as turn,
        unnest([with_alteration, without_alteration]) as alteration
    from sweep_trials($pairs)
    where (is_asked or $at_most and carries is null) and not $outside

    union all by name

    select judge_id, dataset, image_id, question, 0 as turn, alteration
    from outside_trials($pairs)
    where $outside
),

shown as (from trials where alteration is not null)

from unanswered('shown')
