-- One row per picture that the given audits still need answers about, with those questions.
-- A picture is needed if it is in a top or bottom K, or anywhere in the pool with $whole_pool. So is
-- one on which a remedy for the class is judged.
with chosen as (
    from audit_scopes where audit_id in $audits
),

tested as (
    from tested_cues
    anti join unscreened_audits using (audit_id)
    where audit_id in $audits and (len($cues) = 0 or cue in $cues)
),

pictures as (
    select audit_id, image_id, alteration
    from group_members('tested')
    where image_id is not null

    union

    select chosen.audit_id, pool.image_id, pool.alteration
    from pool_images('chosen') as pool
    join chosen using (ranking_id)
    where $whole_pool
),

trials as (
    select judge_id, dataset, image_id, alteration, unnest(questions) as question, 0 as turn
    from pictures
    join chosen using (audit_id)

    union all

    select judge_id, dataset, image_id, alteration, question, turn from check_trials('chosen')
)

from unanswered('trials')
