"""Reads the folder that `remedy` writes."""

import json


def examples(folder):
    return [json.loads(line) for line in (folder / "train/metadata.jsonl").read_text().splitlines()]


def about_balls(folder):
    return [row for row in examples(folder) if row["class"] == "ball"]


def answer(row):
    return row["completion"][0]["content"]
