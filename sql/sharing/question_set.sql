-- One row per image and question in the groups of the cues in $shortcuts, a table of gaps.
-- An image is often in several groups, and is asked about once: `groups` lists them all, and
-- `cue` and `side` are those of the largest gap.
with tested as (
    from tested_cues
    semi join query_table($shortcuts) using (audit_id, cue)
    semi join (from tasks where not blacks_out) using (task)
),

members as (
    select
        scopes.dataset, scopes.class, scopes.task, members.image_id, cues.cue, members.side,
        found.gap, unnest(scopes.questions) as prompt
    from group_members('tested') as members
    join audit_scopes as scopes using (audit_id)
    join cues using (cue_id)
    join query_table($shortcuts) as found on found.audit_id = members.audit_id and found.cue = cues.cue
),

memberships as (
    select dataset, class, task, image_id, prompt, cue, side, max(gap) as gap
    from members
    group by dataset, class, task, image_id, prompt, cue, side
),

questions as (
    select
        dataset, class, task, image_id, prompt,
        list({cue: cue, side: side} order by gap desc, cue, side) as groups
    from memberships
    group by dataset, class, task, image_id, prompt
)

select
    listed.image, questions.class, questions.prompt,
    if(tasks.present, 'yes', 'no') as expected,
    dataset, questions.task, questions.groups[1].cue as cue, questions.groups[1].side as side,
    questions.groups, listed.url
from questions
join tasks using (task)
join dataset_images as listed using (dataset, image_id)
order by dataset, questions.class, questions.task, listed.image, questions.prompt
