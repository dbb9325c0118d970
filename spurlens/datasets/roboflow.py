"""Finds the augmented copies in a Roboflow export, whatever its format."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable

from spurlens.datasets.records import Listing, Record

_COPY = re.compile(r"(.+)\.rf\.[0-9a-zA-Z]+\.\w+")
_MOST_COPIES = 50


def group_copies(records: Iterable[Record], listing: Listing) -> None:
    """Give one group to the files that are named `<source>.rf.<hash>.jpg` after one source.

    Unrelated uploads can share a name, such as `image.jpg`. But Roboflow augments only the
    training split, and each source equally often, so a name with more files than is usual stands
    for several photographs.
    """
    by_source = defaultdict(list)
    for record in records:
        augmentable = record.group is None and record.split in (None, "train")
        if augmentable and (named := _COPY.fullmatch(record.image)):
            by_source[named[1]].append(record)
    sizes = {name: len({each.image for each in alike}) for name, alike in by_source.items()}
    files = Counter(size for size in sizes.values() for _ in range(size) if size <= _MOST_COPIES)
    usual = max(files, key=lambda size: (files[size], -size), default=1)
    for name, alike in by_source.items():
        if sizes[name] > usual:
            listing.remark("Too many files share a name to be copies, so each counts", name)
        elif sizes[name] > 1:
            for record in alike:
                record.group = name
