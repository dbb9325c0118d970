-- Note the K of each of $audits that is finished at it, unless it is noted or is $unless.
update audits
set looks = list_append(looks, k)
where audit_id in (
    with unnoted as (
        from tested_cues
        semi join (from audits where not list_contains(looks, k)) using (audit_id)
        where audit_id in $audits::integer[] and k is distinct from $unless::integer
    )

    select audit_id from cue_progress('unnoted') group by audit_id having bool_and(complete)
);
