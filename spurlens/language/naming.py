"""The words among which a witness names a thing, and which of them count as the cue."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from spurlens.language.nouns import singular
from spurlens.language.vocabulary import (
    builtin_classes,
    class_aliases,
    visible_things,
    word_file,
    words_in,
)


class Naming(NamedTuple):
    shows_cue: bool
    name: str  # the word that fitted best


@cache
def choices_for(cue: str) -> list[str]:
    """The cue, then its kinds and every word that may fairly beat them.

    A broader word may: a plain bucket is no ice bucket.
    """
    rivals = _surfaces() if cue in _listed("surfaces", "grounds") else every_word()
    others = _counting_as(cue) | (rivals - _contents_of(cue))
    return [cue, *sorted(others - {cue})]


def naming(cue: str, scores: Sequence[float]) -> Naming:
    """`scores` says how well each of the cue's choices fits a picture. A tie goes against it."""
    own = _counting_as(cue)
    ranked = zip(
        scores, (word not in own for word in choices_for(cue)), choices_for(cue), strict=True
    )
    *_, best = max(ranked)
    return Naming(best in own, best)


@cache
def every_word() -> frozenset[str]:
    kinds = word_file("related_things")["kinds"]
    listed = {word for thing, text in kinds.items() for word in (thing, *words_in(text))}
    synonyms = {word for group in _synonyms() for word in group}
    return frozenset({*visible_things(), *builtin_classes(), *listed, *synonyms})


def counts_as(word: str, thing: str) -> bool:
    """Whether a word names the thing, or a kind or part of it."""
    return not other_names(word).isdisjoint(_counting_as(thing))


@cache
def other_names(thing: str) -> frozenset[str]:
    """All names for the same thing, this one too."""
    names = {thing, singular(thing), class_aliases().get(thing, thing)}
    return frozenset(names | {name for group in _synonyms() if names & group for name in group})


@cache
def _counting_as(cue: str) -> frozenset[str]:
    """The cue's own names, and those of its kinds and parts."""
    names = other_names(cue)
    kinds = {kind for name in names for kind in _listed("kinds", name)}
    endings = tuple(f" {name}" for name in names)
    longer = {word for word in every_word() if word.endswith(endings)}
    return frozenset(names | kinds | (longer - set(_listed("unlike", "names"))))


def _synonyms() -> list[set[str]]:
    return [
        {name, *words_in(text)} for name, text in word_file("related_things")["synonyms"].items()
    ]


def _surfaces() -> frozenset[str]:
    return _with_kinds([*_listed("surfaces", "grounds"), *_listed("surfaces", "backgrounds")])


def _contents_of(cue: str) -> frozenset[str]:
    groups = word_file("visible_things")
    listed = _listed("contents", singular(cue))
    texts = [groups[each.lower()] if each.isupper() else each for each in listed]
    return _with_kinds([word for text in texts for word in words_in(text)])


def _with_kinds(words: Sequence[str]) -> frozenset[str]:
    return frozenset(kind for word in words for kind in _counting_as(word))


def _listed(table: str, key: str) -> list[str]:
    return words_in(word_file("related_things")[table].get(key, ""))
