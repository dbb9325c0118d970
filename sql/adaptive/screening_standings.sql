-- One row per cue in $ranks: how well it predicts the answers to $trials, and its place by that.
-- A cue may act all along its ranking or only at the top, so z uses the larger of two correlations.
with per_picture as (
    select
        audit_id, image_id,
        count(answer) = count(*) as answered,
        avg(coalesce(p_yes, (answer = 'yes')::integer)) as yes_rate
    from query_table($trials)
    left join readings using (judge_id, class, image_id, alteration, question)
    group by audit_id, image_id
),

scored as (
    select
        audit_id, cue_id, cue_salt,
        bool_and(answered) as answered,
        round(sqrt(count(*)) * list_max([
            r for r in [corr(yes_rate, height), corr(yes_rate, is_top), 0] if isfinite(r)
        ]), 6) as z
    from query_table($ranks)
    join per_picture using (audit_id, image_id)
    group by audit_id, cue_id, cue_salt
)

select *, row_number() over (partition by audit_id order by z desc, cue_salt) as place from scored
