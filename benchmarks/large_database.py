"""Views, plans and the browser on a generated study of 120,000 images, and on a tenth of it.

python benchmarks/large_database.py
"""

import argparse
import asyncio
import tempfile
import time
from pathlib import Path

from measuring import apart, heading, machine, median_seconds, row, timed

from spurlens import Identity, Scope, Store
from spurlens.results.overview import overview
from spurlens.running.designs import dry_run
from spurlens.stages.audits.design import Audits
from spurlens.store.scores import unscored

# Each image holds 6 of the 80 classes, and each class has 32 of 1,000 cues. Rows lie in the order
# of the images, as the stages write them, so that no filter on a class can skip blocks.
_FILL = """
    insert into datasets values ('large', '', 'coco', '.');
    insert into images
    select i, md5(i::varchar), salt_of(i::varchar), 640, 480, 1, md5_number_lower(i::varchar)
    from range($images) as each(i);
    insert into dataset_images
    select 'large', image_id, image_id || '.jpg', [], null, null, image_id, true, null from images;
    insert into classes select 'large', 'class ' || i, null from range(80) as each(i);
    insert into stated_labels (dataset, class, image_id, present, area)
    select distinct 'large', 'class ' || hash(image_id || ' ' || n) % 80, image_id, true,
        (1 + hash(image_id) % 1000) / 1000
    from images, range(6) as each(n) order by image_id;
    insert into cues select i + 1, 'cue ' || i, salt_of('cue ' || i) from range(1000) as each(i);
    insert into class_cues (class, cue_id, origin, state, reason)
    select class, cue_id, 'user', 'active', null from classes, cues
    qualify row_number() over (partition by class order by md5(class || cue)) <= 32;
    insert into detectors values (1, 'detector', '', 'detector', '', '', '{}', null, null);
    insert into judges (judge_id, name, digest, checkpoint, revision, dtype, options)
    select i, 'model ' || i, i, 'model ' || i, '', '', '{}' from range(3) as each(i);
    insert into rankings select i, 'large', 'class ' || i, 'recognition', 'all', 1
    from range(80) as each(i);
    insert into audits (audit_id, ranking_id, judge_id, prompt_set, templates, questions, k)
    select ranking_id * 3 + judge_id, ranking_id, judge_id, 'default', [],
        [printf('Is there a %s in the image, asked in wording %d?', class, i) for i in range(3)], 50
    from rankings, judges;
    insert into audit_cues (audit_id, cue_id, judged) select audit_id, cue_id, true
    from audits join rankings using (ranking_id) join class_cues using (class);
    insert into detections
    select 1, image_id, cue_id, random() ** 4, random(), random(), random(), random()
    from (select distinct image_id, cue_id from labels join class_cues using (class))
    order by image_id, cue_id;
    insert into readings (judge_id, image_id, alteration, question, class, answer)
    select judge_id, image_id, '', question, class, if(random() < 0.8, 'yes', 'no')
    from (
        select judge_id, image_id, class, unnest(questions) as question
        from (select distinct audit_id, class, image_id from group_members('tested_cues'))
        join audits using (audit_id)
    )
    order by judge_id, image_id;
    insert into responses by name
    select * exclude (class, answer), answer as response from readings;
    insert into questions by name select distinct question, class from readings;
"""

# The published statistic alone: no ties, exclusions, pending cues or statistics.
BY_HAND = """
    with extremes as (
        select class, cue_id,
            arg_max(image_id, score, 50) as top, arg_min(image_id, score, 50) as bottom
        from detections join class_cues using (cue_id) join labels using (class, image_id)
        group by class, cue_id
    ),
    members as (
        select class, cue_id, unnest(top) as image_id, 1 as sign from extremes
        union all
        select class, cue_id, unnest(bottom), -1 from extremes
    ),
    rates as (
        select judge_id, class, image_id, avg((answer = 'yes')::int) as rate
        from readings
        join (
            select judge_id, class, unnest(questions) as question
            from audits join rankings using (ranking_id)
        ) using (judge_id, class, question)
        group by judge_id, class, image_id
    )
    select name as model, class, cue, sum(sign * rate) / 50 as gap
    from members
    join rates using (class, image_id)
    join judges using (judge_id)
    join cues using (cue_id)
    group by name, class, cue
"""
GAPS = "select model, class, cue, gap from gaps"


def generate(store, images):
    store.path.with_name("0.jpg").touch()  # or the pictures would be taken to have moved
    with store.write(create=True) as db:
        db.run(_FILL, images=images)
    by_hand, ours = (store.query(f"{query} order by all") for query in (BY_HAND, GAPS))
    # Scores that tie at the edge of a group are the only difference.
    same = sum(abs(a["gap"] - b["gap"]) < 1e-9 for a, b in zip(by_hand, ours, strict=True))
    assert same > 0.99 * len(ours), (same, len(ours))
    return store.query(
        "select (select count(*) from detections) as detections, count(*) as judgments "
        "from readings"
    )[0]


def query(store, sql):
    return f"{median_seconds(lambda: store.query(sql)):.2f} s"


def command(store, classes):
    seconds = median_seconds(lambda: overview(store, Scope(classes), every_cue=bool(classes)))
    return f"{seconds:.2f} s"


def plan_score(store):
    """For a new detector, so that every score is missing."""
    with store.read() as db:
        return unscored(store, db, list(range(80)), detector=2)


def plan_judge(store):
    return dry_run(Audits(store, Scope(), 50), Identity("new"))


def planned(store, make):
    seconds, plan = timed(make, store)
    assert sum(len(job.texts) for job in plan) == plan.texts > 0
    return f"{seconds:.1f} s"


def browse(store):
    from spurlens.tui.app import Browser
    from textual.widgets import DataTable

    async def watch():
        began, stall = time.perf_counter(), 0
        async with Browser(store.path).run_test() as pilot:
            while not any(table.row_count for table in pilot.app.screen.query(DataTable)):
                before = time.perf_counter()
                await asyncio.sleep(0.01)
                stall = max(stall, time.perf_counter() - before)
            return f"{time.perf_counter() - began:.1f} s, longest pause {stall:.2f} s"

    return asyncio.run(watch())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--images", type=int, default=120_000)
    images = parser.parse_args().images
    with tempfile.TemporaryDirectory() as folder:
        stores = {n: Store(Path(folder, f"{n}.duckdb"), print) for n in (images // 10, images)}
        counts = [apart(generate, store, size)[0] for size, store in stores.items()]
        print(machine())
        heading("", *(f"{size:,} images" for size in stores))
        for name in ("detections", "judgments"):
            row(name, *(f"{each[name]:,}" for each in counts))
        for name, work, *arguments in [
            ("hand-written aggregate", query, BY_HAND),
            ("`select gap from gaps`", query, GAPS),
            ("`best_cues`, every column", query, "from best_cues"),
            ("`findings`, every column", query, "from findings"),
            ("`gaps` of one class, every column", query, "from gaps where class = 'class 7'"),
            ("the work of `spurlens gaps`", command, []),
            ("the work of `spurlens gaps --class`", command, ["class 7"]),
            ("the browser's first screen", browse),
            ("planning `score` from nothing", planned, plan_score),
            ("planning `judge` from nothing", planned, plan_judge),
        ]:
            results = (apart(work, store, *arguments) for store in stores.values())
            row(name, *(f"{figure}, {memory:.1f} GB" for figure, memory in results))


if __name__ == "__main__":
    main()
