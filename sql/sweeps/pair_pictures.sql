-- One row per answered pair of pictures behind each effect in `wanted_effects`: the first $most of
-- each, in the order in which they were made.
--
-- The screen has no control, and compares with the mean of the background's other pictures. The
-- one whose answer is nearest to that mean stands for them.
with pairs as (
    from swept_pairs semi join wanted_effects using (judge_id, dataset, class, stage)
),

asked as materialized (
    select
        judge_id, dataset, class, stage, question, cue_id, paste_id, cutout_id, image_id,
        with_alteration, without_alteration, lean_with, lean_without
    from sweep_answers('pairs')
    where is_asked and settled and lean_without is not null
),

earliest as (
    select asked.*, wanted.place, count(*) over (partition by wanted.place) as answered
    from asked
    join cues using (cue_id)
    join wanted_effects as wanted using (judge_id, dataset, class, stage, cue)
    qualify row_number() over (partition by wanted.place order by asked.paste_id)
        <= coalesce($most, answered)
),

paired as (
    select
        own.* replace (
            coalesce(own.without_alteration, other.with_alteration) as without_alteration
        )
    from earliest as own
    left join (from asked where stage = 'screen') as other
        on other.judge_id = own.judge_id
        and other.dataset = own.dataset
        and other.class = own.class
        and other.stage = own.stage
        and other.image_id = own.image_id
        and other.with_alteration <> own.with_alteration
    qualify 1 = row_number() over (
        partition by own.place, own.paste_id
        order by abs(other.lean_with - own.lean_without), other.paste_id
    )
),

arms as (
    select *, true as has_cue, with_alteration as alteration from paired
    union all
    select *, false as has_cue, without_alteration as alteration from paired
),

shown as (
    select
        arms.place, arms.paste_id, arms.answered, arms.cutout_id, arms.has_cue,
        files.folder, files.image, files.content_hash, recipes.recipe,
        row(question, responses.response, readings.answer, readings.p_yes) as reply
    from arms
    join image_files as files using (dataset, image_id)
    join recipes using (dataset, image_id, alteration)
    join readings using (judge_id, image_id, alteration, question, class)
    join responses using (judge_id, image_id, alteration, question)
)

select
    with_cue.place, with_cue.answered, with_cue.cutout_id,
    with_cue.folder, with_cue.image, with_cue.content_hash,
    with_cue.recipe as with_recipe, without_cue.recipe as without_recipe,
    with_cue.reply as with_reply, without_cue.reply as without_reply
from shown as with_cue
join shown as without_cue using (place, paste_id)
where with_cue.has_cue and not without_cue.has_cue
order by with_cue.place, with_cue.paste_id;
