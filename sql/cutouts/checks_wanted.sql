-- One row per picture in the top group of each cue in $statistics that a witness has still to check.
-- With a $witness, the verdicts of any other do not count.
--
-- A cue that only follows the leader is checked if no other of its audit has turned out to be there.
with cues_seen as (from seen_cues($statistics)),

pictures as (from top_pictures($statistics)),

counting as (
    select witness_id from witnesses where digest = coalesce($witness, digest)
),

worth_checking as (
    select
        audit_id, cue,
        is_probed or may_be_rare or is_same_size_best
            or (is_best and is_significant(p_adjusted) and not bool_or(is_same_size_best) over own)
            as is_first,
        is_significant(coalesce(same_size_p, p_adjusted))
            and not bool_or(is_supported or is_there and (is_best or is_same_size_best)) over own
            as is_needed
    from cues_seen
    window own as (partition by audit_id)
)

select
    audit_id, cue, is_first, dataset, detector_id, image_id, folder, image, content_hash, width, height,
    box, if(by_label is not null or box is null or witness_id in (from counting), shows, null) as passed
from pictures
join worth_checking using (audit_id, cue)
join image_files using (dataset, image_id)
where is_first or is_needed
order by audit_id, cue, rank;
