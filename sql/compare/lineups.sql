-- One row per audit in a lineup, which is the audits of one ranking by all of `models`. `place` is the
-- model's position. Each uses its entry in `prompt_sets`; if those are null, all use the same set.
create or replace macro lineups(scopes, models, prompt_sets) as table
with entrants as (
    select unnest(models) as model, unnest(prompt_sets) as prompt_set, generate_subscripts(models, 1) as place
),

entered as (
    select
        audited.*, entrants.place,
        case when entrants.prompt_set is null then audited.prompt_set end as shared_prompts
    from query_table(scopes) as audited
    join entrants
        on entrants.model = audited.model
        and audited.prompt_set = coalesce(entrants.prompt_set, audited.prompt_set)
)

select
    arg_min(audit_id, place) over lineup as lineup_id,
    audit_id, place,
    min(k) over lineup as k,
    len(models) as entrants
from entered
window lineup as (partition by ranking_id, shared_prompts)
qualify count(*) over lineup = len(models);
