-- One row per cue in $ranks: how well it predicts the answers to $trials, and its place by that.
-- Every picture tells about every cue. A cue may act all along its ranking, or only at the top.
with leans as (
    select
        audit_id, image_id,
        count(answer) = count(*) as answered,
        avg(coalesce(p_yes, (answer = 'yes')::integer)) as lean
    from query_table($trials)
    left join readings using (judge_id, class, image_id, alteration, question)
    group by audit_id, image_id
),

scored as (
    select
        audit_id, cue_id, cue_salt,
        bool_and(answered) as answered,
        round(sqrt(count(*)) * list_max([
            r for r in [corr(lean, height), corr(lean, is_top), 0] if isfinite(r)
        ]), 6) as z
    from query_table($ranks)
    join leans using (audit_id, image_id)
    group by audit_id, cue_id, cue_salt
)

select *, row_number() over (partition by audit_id order by z desc, cue_salt) as place from scored
