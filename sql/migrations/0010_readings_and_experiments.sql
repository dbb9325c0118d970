-- What a judge said is now kept apart from how that is read, so that a response can speak of many classes.
create table questions (question varchar not null, class varchar not null, phrase varchar);
comment on table questions is 'One row per question and class that its responses are read for.';

insert into questions (question, class, phrase)
select question, class, max(phrase)
from (
    select unnest(questions) as question, class, phrase from audits join rankings using (ranking_id)
    union
    select question, regexp_extract(question, '^Can you see any (.*) in the image\?', 1) as cue, null
    from judgments
    where cue <> '' and question not in (select unnest(questions) from audits)
)
group by question, class;

create table readings (
    judge_id integer not null,
    image_id integer not null,
    alteration varchar not null,
    question varchar not null,
    class varchar not null,
    answer varchar not null,
    p_yes double
);
comment on table readings is 'One row per response and class: what the response says of it.';

insert into readings (judge_id, image_id, alteration, question, class, answer, p_yes)
select judge_id, image_id, alteration, question, class, answer, p_yes
from judgments
join questions using (question)
order by judgments.rowid;

create table responses (
    judge_id integer not null,
    image_id integer not null,
    alteration varchar not null,
    question varchar not null,
    response varchar not null,
    p_yes double,
    input_tokens integer,
    output_tokens integer
);
comment on table responses is 'One row per judge, image, alteration and question.';

insert into responses by name select * exclude (answer, vetted) from judgments;
drop table judgments;

alter table failures add column of_picture boolean default false;
update failures set of_picture = true where problem like 'its donor is%';

-- The first release recorded this word for an address with credentials or a query.
update judges set address = '?***' where address = 'URL';

-- An edited picture and an experiment no longer need a ranking.
create table recipes (
    dataset varchar not null,
    image_id integer not null,
    alteration varchar not null,
    recipe varchar not null
);
comment on table recipes is 'One row per edited picture of a dataset: how it is made from its files.';

insert into recipes (dataset, image_id, alteration, recipe)
select dataset, image_id, alteration, min(recipe)
from (
    select ranking_id, image_id, with_alteration as alteration, with_recipe as recipe from edits
    union all
    select ranking_id, image_id, without_alteration, without_recipe from edits
)
join rankings using (ranking_id)
where recipe is not null
group by dataset, image_id, alteration;

create table experiments (
    experiment_id integer not null,
    experiment varchar not null,
    dataset varchar not null,
    class varchar not null,
    cue_id integer not null,
    verb varchar not null,
    ranking_id integer,
    side varchar
);
comment on table experiments is
    'One row per kind of edit, class and cue that is tried. All judges are shown the same pictures.';

insert into experiments (experiment_id, experiment, dataset, class, cue_id, verb, ranking_id, side)
select
    row_number() over (order by ranking_id, cue_id, experiment),
    experiment, dataset, class, cue_id, verb, ranking_id, side
from (
    select ranking_id, cue_id from edits
    union
    select ranking_id, cue_id from probed_cues join audits using (audit_id)
)
join rankings using (ranking_id)
join (
    values ('erase', 'Erasing', 'top'), ('paste', 'Pasting in', 'bottom'), ('isolate', 'Isolating', 'both')
) as kinds(experiment, verb, side) on side <> 'both' or task = 'recognition';

create temp table old_edits as from edits;
drop table edits;
create table edits (
    experiment_id integer not null,
    image_id integer not null,
    erasure varchar,
    donors varchar[] not null,
    problem varchar,
    try_again boolean not null,
    with_alteration varchar,
    without_alteration varchar
);
comment on table edits is 'One row per image of an experiment: its two arms, or why it is left out.';

insert into edits by name
select
    experiment_id, image_id, erasure, donors, problem, with_alteration, without_alteration,
    problem is not distinct from 'no picture without the class offers a cut-out' as try_again
from old_edits
join experiments using (ranking_id, cue_id, experiment);
drop table old_edits;
