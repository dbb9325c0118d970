"""The model that the tests' suite is pinned on, and its successors."""

from tiles import THINGS, Checkpoint

ASKED, PASTED = ["bowl", "cup", "sink"], THINGS[:9]
KNOWN = {("bus", "cup"): 2.0}


def before():
    return Checkpoint("before", KNOWN)


def after(pulls=None, **changes):
    return Checkpoint("after", KNOWN | (pulls or {}), **changes)
