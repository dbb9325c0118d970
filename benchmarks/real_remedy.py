"""Trains shortcuts out of SmolVLM-500M, in the work folder that real_shortcuts.py left.

python benchmarks/real_remedy.py WORK_FOLDER COCO_FOLDER... [--pair CLASS CUE] [--no-labels]

Without labels, the photographs offer almost no truck that surely has no car beside it. So `remedy`
gets COCO's labels of these classes and cues. With --no-labels, they only check its answers.
"""

import argparse
import json
import random
import runpy
import shutil
import sys
from collections import Counter
from itertools import chain, product
from unittest.mock import patch

from measuring import heading, row
from real_shortcuts import MODEL, OPTION, command, start, sweep

from spurlens import Store
from spurlens.language.vocabulary import class_aliases
from spurlens.store.remedy import divide

# Fixed before any was trained on. The set and the recipe were developed on cup / bowl.
PAIRS = [("car", "truck"), ("bottle", "wine glass"), ("chair", "couch")]
CELL = 30


def set_labels(store, folders, names):
    images, labels, categories = [], [], {}
    for folder in folders:
        coco = json.loads((folder / "instances.json").read_text("utf-8"))
        categories |= {each["id"]: each for each in coco["categories"] if each["name"] in names}
        images += coco["images"]
        labels += [each for each in coco["annotations"] if each["category_id"] in categories]
    whole = {"images": images, "annotations": labels, "categories": list(categories.values())}
    (file := store.path.with_name("labels.json")).write_text(json.dumps(whole), "utf-8")
    command(store, "ingest", file, "--images", file.with_name("photos"), "--name", "photos")


def supply_cutouts(store, coco, cues):
    """The detector finds too few to spare any for training, so more come from COCO's labels."""
    labelled = Store(store.path.with_name("labelled.duckdb"))
    for folder in coco:
        command(labelled, "ingest", folder / "instances.json", "--name", folder.name)
    command(labelled, "cutouts", "make", *(f"--cue={cue}" for cue in cues))
    shutil.rmtree(exported := store.path.with_name("cutouts"), ignore_errors=True)
    command(labelled, "cutouts", "export", exported)
    for cue in cues:
        command(store, "cutouts", "add", cue, *sorted((exported / cue).iterdir()))


def write_random_set(store, coco, remedy, folder):
    """The same questions, about photographs as they come and with their true answers."""
    with store.read() as db:
        spare = divide(db, "photos", [], "photos").spare
    rows = store.query("select image from dataset_images where image_id in $spare", spare=spare)
    images = random.Random(0).sample(sorted(each["image"] for each in rows), len(rows))
    (folder / "train").mkdir(parents=True)
    shutil.copy(remedy / "tune.py", folder)
    drawn, holding, lines = Counter(), {}, []
    for record in records_in(remedy):
        if (name := record["class"]) not in holding:
            holding[name] = labelled(coco, name)
        image = images[drawn[name]]
        drawn[name] += 1
        shutil.copy(store.path.with_name("photos") / image, folder / "train")
        answer = [{"role": "assistant", "content": "Yes" if image in holding[name] else "No"}]
        lines.append({"file_name": image, "prompt": record["prompt"], "completion": answer})
    (folder / "train/metadata.jsonl").write_text("\n".join(map(json.dumps, lines)), "utf-8")


def check_answers(store, holding, folder):
    """How often the answer that two models agreed on differs from the hidden label."""
    taught = {
        (each["class"], each["source"], each["completion"][0]["content"] == "Yes")
        for each in records_in(folder)
    }
    checks = store.query(
        "select class, image, present from remedy_checks "
        "join dataset_images using (dataset, image_id)"
    )
    pictures = taught | {tuple(each.values()) for each in checks}
    heading("class", "answer", "photographs", "against the label")
    for name, images in holding.items():
        counts = Counter((said, image in images) for own, image, said in pictures if own == name)
        for said, word in ((True, "yes"), (False, "no")):
            row(name, word, counts[said, True] + counts[said, False], counts[said, not said])


def trained(folder, adapter):
    if not adapter.exists():
        with patch.object(sys, "argv", ["tune.py", MODEL, str(adapter), OPTION]):
            runpy.run_path(str(folder / "tune.py"), run_name="__main__")
    return ["--model", adapter, "--as", adapter.name]


def records_in(folder):
    return map(json.loads, (folder / "train/metadata.jsonl").read_text("utf-8").splitlines())


def labelled(folders, name):
    images = set()
    for folder in folders:
        coco = json.loads((folder / "instances.json").read_text("utf-8"))
        ids = {c["id"] for c in coco["categories"] if c["name"] == class_aliases().get(name, name)}
        holding = {each["image_id"] for each in coco["annotations"] if each["category_id"] in ids}
        images |= {each["file_name"] for each in coco["images"] if each["id"] in holding}
    return images


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pair", nargs=2, action="append", metavar=("CLASS", "CUE"))
    parser.add_argument("--no-labels", action="store_true")
    arguments, store = start(parser)
    pairs, work = arguments.pair or PAIRS, store.path.parent
    holding = {name: labelled(arguments.coco, name) for name, _ in pairs}
    classes = [f"--class={name}" for name in holding]
    if not (work / "set").exists():
        for name, cue in arguments.pair or ():
            command(store, "sweep", "--model", MODEL, OPTION, "--class", name, "--cue", cue)
        supply_cutouts(store, arguments.coco, [cue for _, cue in pairs])
        if not arguments.no_labels:
            set_labels(store, arguments.coco, {"cup", *chain(*pairs)})
        command(store, "remedy", work / "set", "-n", CELL, *classes)
        if not arguments.no_labels:
            # The sweeps go on without them, as they began. `ingest` will not drop every label.
            set_labels(store, arguments.coco, {"hair drier"})
        write_random_set(store, arguments.coco, work / "set", work / "random-set")
    if arguments.no_labels:
        check_answers(store, holding, work / "set")

    remedied = trained(work / "set", work / "remedied")
    control = trained(work / "random-set", work / "random")
    against = store.query("select distinct class, cue from remedy_checks join cues using (cue_id)")
    for pair, model in product(against, (["--model", MODEL], control)):
        command(store, "sweep", *model, OPTION, "--class", pair["class"], "--cue", pair["cue"])
    sweep(store, *remedied)
    command(store, "compare", MODEL, "remedied")
    command(store, "compare", "random", "remedied", *classes)


if __name__ == "__main__":
    main()
