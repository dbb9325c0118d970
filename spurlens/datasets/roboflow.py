"""Finds the augmented copies in a Roboflow export, whatever its format."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable

from spurlens.datasets.records import Listing, Record

_COPY = re.compile(r"(.+)\.rf\.[0-9a-zA-Z]+\.\w+")
_MAX_COPIES = 50  # more files than this under one name are never taken for copies


def group_copies(records: Iterable[Record], listing: Listing) -> None:
    """Give one group to the files that are named `<source>.rf.<hash>.jpg` after one source.

    Unrelated uploads can share a name, such as `image.jpg`. But Roboflow augments each source
    equally often, so a name with more files than is usual in its split stands for several
    photographs.
    """
    splits: dict[str | None, dict[str, list[Record]]] = defaultdict(lambda: defaultdict(list))
    for record in records:
        if record.group is None and (named := _COPY.fullmatch(record.image)):
            splits[record.split][named[1]].append(record)
    for by_source in splits.values():
        sizes = {name: len({each.image for each in own}) for name, own in by_source.items()}
        # The usual number of copies is the size of the groups that hold the most files.
        files = Counter(size for size in sizes.values() for _ in range(size) if size <= _MAX_COPIES)
        usual = max(files, key=lambda size: (files[size], -size), default=1)
        for name, own in by_source.items():
            if sizes[name] > usual:
                listing.remark("Too many files share a name to be copies, so each counts", name)
            elif sizes[name] > 1:
                for record in own:
                    record.group = name
