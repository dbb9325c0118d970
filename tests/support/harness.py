"""Answers a suite as another harness would: from its pictures and questions alone."""

import csv
import json
from functools import lru_cache
from itertools import groupby

from PIL import Image


@lru_cache(2)
def requests_in(suite):
    """Each picture, with the rows of its questions."""
    rows = map(json.loads, (suite / "test/metadata.jsonl").read_text("utf-8").splitlines())
    return [
        (Image.open(suite / "test" / name).convert("RGB"), list(own))
        for name, own in groupby(rows, lambda row: row["file_name"])
    ]


def write_answers(suite, judge, file):
    with file.open("w", newline="") as stream:
        table = csv.writer(stream)
        table.writerow(["id", "response", "p_yes"])
        for picture, rows in requests_in(suite):
            [replies] = judge.ask([(picture, [row["question"] for row in rows])])
            table.writerows((row["id"], *own[:2]) for row, own in zip(rows, replies, strict=True))
    return file
