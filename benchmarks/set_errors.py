"""How often do the answers that `remedy` settled on without labels differ from COCO's labels?

python benchmarks/set_errors.py WORK_FOLDER COCO_FOLDER...

WORK_FOLDER is as real_shortcuts.py left it, and `remedy` has written the folder `set` in it.
"""

import argparse
from collections import Counter

from measuring import heading, row
from real_remedy import boxes_of, records_in, write_labels
from real_shortcuts import start

from spurlens.language.vocabulary import class_aliases


def main():
    arguments, store = start(argparse.ArgumentParser(description=__doc__))
    write_labels(store, arguments.coco)
    checks = store.query(
        "select class, image, present from remedy_checks "
        "join dataset_images using (dataset, image_id)"
    )
    pictures = {tuple(each.values()) for each in checks} | {
        (each["class"], each["source"], each["completion"][0]["content"] == "Yes")
        for each in records_in(store.path.with_name("set"))
    }
    heading("class", "answer", "photographs", "against the label")
    for name in sorted({each["class"] for each in checks}):
        holding = boxes_of(store, class_aliases().get(name, name))
        counts = Counter((said, image in holding) for own, image, said in pictures if own == name)
        for said, word in ((True, "yes"), (False, "no")):
            row(name, word, counts[said, True] + counts[said, False], counts[said, not said])


if __name__ == "__main__":
    main()
