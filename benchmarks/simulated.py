"""Fills a real database with made-up scores and answers, so that the real views can be tested."""

import numpy as np
import pyarrow

from spurlens import Store

_FILL = """
    insert into datasets values ('simulated', '', 'manifest', '.');
    insert into images
    select i, i::varchar, salt_of($seed || ' ' || i), 1, 1, 1, md5_number_lower(i::varchar)
    from range($classes * $pool) as each(i);
    insert into dataset_images
    select 'simulated', image_id, image_id::varchar, [], null, null, image_id, false, null
    from images;
    insert into classes select 'simulated', 'class ' || i, null from range($classes) as each(i);
    insert into stated_labels (dataset, class, image_id, present, area)
    select 'simulated', 'class ' || (i // $pool), i, true, nullif(value, 0) from areas;
    insert into cues select i * $cues + j, 'cue ' || j || ' of ' || i, salt_of(i || ' ' || j)
    from range($classes) as each(i), range($cues) as other(j);
    insert into class_cues (class, cue_id, origin, state, reason)
    select 'class ' || (cue_id // $cues), cue_id, 'user', 'active', null from cues;
    insert into detectors values (1, 'detector', '', 'detector', '', '', '{}', null, null);
    insert into judges (judge_id, name, digest, checkpoint, revision, dtype, options)
    select i, 'model ' || i, i, 'model ' || i, '', '', '{}' from range($models) as each(i);
    insert into rankings select i, 'simulated', 'class ' || i, 'recognition', 'all', 1
    from range($classes) as each(i);
    insert into audits (audit_id, ranking_id, judge_id, prompt_set, templates, questions, k)
    select ranking_id * $models + judge_id, ranking_id, judge_id, 'default', [],
        [class || ', question ' || i for i in range($prompts)], $k
    from rankings, judges;
    insert into audit_cues (audit_id, cue_id, judged)
    select audit_id, cue_id, true from audits join cues on cue_id // $cues = ranking_id;
    insert into detections (detector_id, image_id, cue_id, score)
    select 1, i // $cues, i // ($pool * $cues) * $cues + i % $cues, value from scores;
    insert into readings (judge_id, image_id, alteration, question, class, answer)
    select i // ($classes * $pool * $prompts), i // $prompts % ($classes * $pool), '',
        'class ' || (i // ($pool * $prompts) % $classes) || ', question ' || (i % $prompts),
        'class ' || (i // ($pool * $prompts) % $classes), ['no', 'yes', 'unclear'][value + 1]
    from replies;
    insert into responses by name
    select * exclude (class, answer), answer as response from readings;
    insert into questions by name select distinct question, class from readings;
"""


def simulated(path, scores, replies, k, seed=0, areas=None):
    """A database of finished audits.

    `scores` is classes x pool x cues. `replies` is models x classes x pool x prompts, with 0 for
    no, 1 for yes and 2 for unclear. `areas` is classes x pool. Image i of class c is named
    c * pool + i.
    """
    store = Store(path)
    classes, pool, cues = scores.shape
    sizes = {"classes": classes, "pool": pool, "cues": cues}
    with store.write(create=True) as db:
        for name, array in (
            ("scores", scores.astype("float32")),
            ("replies", replies.astype("int8")),
            ("areas", np.zeros((classes, pool)) if areas is None else areas),
        ):
            columns = {"i": np.arange(array.size), "value": array.ravel()}
            db.connection.register(name, pyarrow.table(columns))
        db.run(_FILL, **sizes, models=len(replies), prompts=replies.shape[-1], k=k, seed=str(seed))
    return store


def place(cue):
    """The class and cue numbers in a simulated cue's name."""
    _, own, _, of_class = cue.split()
    return int(of_class), int(own)
