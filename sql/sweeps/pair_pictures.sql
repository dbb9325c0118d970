-- The pictures behind the effect of $cue on $class for $judge at $stage, in the order in which they were
-- made. In the screen, the picture without the cue is the background's picture with the middle answer.
with pairs as (
    from swept_pairs where (judge_id, dataset, class, stage) = ($judge, $dataset, $class, $stage)
),

asked as (from sweep_answers('pairs') where is_asked and settled),

own as (
    select
        one.* exclude (without_alteration, yes_without, lean_without),
        coalesce(one.without_alteration, other.with_alteration) as without_alteration,
        coalesce(other.yes_with, one.yes_without) as yes_without,
        coalesce(other.lean_with, one.lean_without) as lean_without
    from asked as one
    left join asked as other
        on $stage = 'screen' and other.image_id = one.image_id and other.with_alteration <> one.with_alteration
    where one.cue_id = (select cue_id from cues where cue = $cue)
    qualify 1 = row_number() over (
        partition by one.paste_id order by abs(other.lean_with - one.lean_without), other.paste_id
    )
)

select
    own.cutout_id, files.folder, files.image, files.content_hash,
    with_cue.recipe as with_recipe, without_cue.recipe as without_recipe,
    own.yes_with = 1 as yes_with, own.yes_without = 1 as yes_without,
    if(own.has_p_yes, own.lean_with, null) as p_yes_with,
    if(own.has_p_yes, own.lean_without, null) as p_yes_without
from own
join image_files as files using (dataset, image_id)
join recipes as with_cue
    on (with_cue.dataset, with_cue.image_id, with_cue.alteration) = (own.dataset, own.image_id, own.with_alteration)
join recipes as without_cue
    on (without_cue.dataset, without_cue.image_id, without_cue.alteration)
        = (own.dataset, own.image_id, own.without_alteration)
order by own.paste_id;
