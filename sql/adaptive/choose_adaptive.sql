-- If adaptive is $wanted, set it for those of $audits that are large enough. Otherwise make them full.
-- One row for each: its mode before and after, and how many pictures its full audit takes.
create or replace temp table modes as
select audit_id, adaptive as was_adaptive, len(looks) > 0 as has_looks
from audits
where audit_id in $audits::integer[] and (adaptive or $wanted);

update audits set adaptive = false where audit_id in (select audit_id from modes);

create or replace temp table modes as
with tested as (from tested_cues semi join modes using (audit_id) where not removed),

costs as (
    select audit_id, count(distinct image_id) as pictures, any_value(pool_size) as pool_size
    from group_members('tested')
    group by audit_id
)

select
    modes.*,
    coalesce(pictures, 0) as full_pictures,
    $wanted and (was_adaptive or coalesce(
        not has_looks and pool_size >= $least_pool and pictures >= $least_pictures, false
    )) as adaptive
from modes
left join costs using (audit_id);

update audits
set
    adaptive = modes.adaptive,
    k = if(modes.adaptive, $fresh_k, k),
    earlier_looks = earlier_looks + if(was_adaptive and not modes.adaptive, len(looks), 0),
    looks = if(was_adaptive and not modes.adaptive, [], looks)
from modes
where audits.audit_id = modes.audit_id;

-- A cue given with --cue skips the screening.
update audit_cues
set screened = true, survived = true
where audit_id in (select audit_id from modes where adaptive)
    and cue_id in (select cue_id from cues where cue in $cues::varchar[]);

select
    modes.*, scopes.class, scopes.task, len(scopes.questions) as prompts,
    audit_id in (from unscreened_audits) as screening
from modes
join audit_scopes as scopes using (audit_id)
order by audit_id;
