-- The plan that asks $judge about the pictures on which the remedies for $classes in $dataset are judged.
with asked as (
    select $judge::integer as judge_id, $dataset as dataset, unnest($classes::varchar[]) as class
),

trials as (from check_trials('asked'))

from unanswered('trials')
