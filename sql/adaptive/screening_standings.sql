-- Leave in temporary tables how the cues of $audits rank the screening half of their pools, and how
-- each stands after the pictures in `seen`. Give one row per audit that has all those answers.
create or replace temp table screen_questions as
select
    audit_id, judge_id, dataset,
    unnest(if($one_wording, [list_min([(len(q), q) for q in questions])[2]], questions)) as question
from audit_scopes
where audit_id in $audits;

create or replace temp table screen_ranks as
with tested as (from tested_cues where audit_id in $audits and not removed),

placed as (
    select
        audit_id, cue_id, cue_salt, pool.image_id, pool.alteration, pool.salt, tested.k,
        row_number() over (own order by sort_key(score, pool.salt, cue_salt) desc) as place,
        count(*) over own as pictures
    from tested
    join pool_images('tested') as pool using (ranking_id, class)
    join detections using (detector_id, image_id, cue_id)
    where not is_fresh(pool.salt)
    window own as (partition by audit_id, cue_id)
)

select
    audit_id, cue_id, cue_salt, image_id, alteration, salt,
    1 - place / pictures as height,
    (place <= least(pictures / 20, 2.5 * k))::integer as is_top
from placed;

-- Every picture tells about every cue. A cue may act all along its ranking, or only at the top.
create or replace temp table screen_standings as
with leans as (
    select
        audit_id, image_id,
        count(answer) = count(*) as answered,
        avg(coalesce(p_yes, (answer = 'yes')::integer)) as lean
    from seen
    join screen_questions using (audit_id)
    left join judgments using (judge_id, image_id, alteration, question)
    group by audit_id, image_id
),

scored as (
    select
        audit_id, cue_id, cue_salt,
        bool_and(answered) as answered,
        round(sqrt(count(*)) * list_max([
            r for r in [corr(lean, height), corr(lean, is_top), 0] if isfinite(r)
        ]), 6) as z
    from screen_ranks
    join leans using (audit_id, image_id)
    group by audit_id, cue_id, cue_salt
)

select *, row_number() over (partition by audit_id order by z desc, cue_salt) as place from scored;

select
    audit_id,
    arg_min(cue_id, place) as leader,
    max(z) as z,
    max(z) - coalesce(max(z) filter (place = 2), 0) as lead
from screen_standings
group by audit_id
having bool_and(answered);
