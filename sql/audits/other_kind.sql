-- One row per picture of the other kind that $audits still need answers about, to tell their judge
-- from one with a constant answer.
with chosen as (
    from audit_scopes where audit_id in $audits::integer[]
),

unsettled as materialized (
    from chosen join constant_answers('chosen') using (audit_id) where answered < wanted
),

pictures as (
    select other.dataset, other.image_id, unsettled.judge_id, unsettled.questions
    from other_kind_images('unsettled') as other
    join unsettled using (audit_id)
    qualify row_number() over (partition by audit_id order by complete desc, salt, image_id) <= wanted
),

trials as (
    select *, '' as alteration, unnest(questions) as question, 0 as turn from pictures
)

from unanswered('trials')
