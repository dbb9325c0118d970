-- A table of group members, without the pictures that the judge may have been trained on. It needs
-- all the members of each audit. `trained` counts a group's dropped pictures; `asked_k` is the old
-- K.
--
-- Refilling the groups would dilute a gap, so they all shrink to the size of the audit's smallest.
-- One picture always stays, so that the audit still has a finding, whose standing is `unmeasured`.
create or replace macro without_trained(members) as table
with flagged as (
    select given.*, seen.image_id is not null as was_seen
    from query_table(members) as given
    left join (select audit_id, image_id from trained_on join audits using (judge_id)) as seen
        on seen.audit_id = given.audit_id and seen.image_id = given.image_id
),

reranked as (
    select
        * replace (row_number() over (own_group order by was_seen, rank) as rank),
        k as asked_k,
        count(*) filter (was_seen) over own_group as trained
    from flagged
    window own_group as (partition by audit_id, class, k, cue_id, side)
),

shrunk as (
    select * exclude (was_seen)
        replace (greatest(1, k - max(trained) over (partition by audit_id, class, k))::integer as k)
    from reranked
)

from shrunk
where rank <= k;
