"""A study is a set of audits that differ only in class. This also names one to a reader."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass


@dataclass(frozen=True, order=True)
class Study:
    dataset: str
    task: str
    negatives: str
    model: str
    detector: str
    prompt_set: str

    @property
    def setting(self) -> str:
        """The task and the pictures."""
        related = " (related negatives)" if self.negatives == "related" else ""
        return f"{self.task}{related} on {self.dataset}"

    @property
    def title(self) -> str:
        """One line that tells this study from any other."""
        return f"{self.model}: {self.title_without_model}"

    @property
    def title_without_model(self) -> str:
        return f"{self.setting}, ranked by {self.detector}{self._prompts}"

    def short_title(self, among: Sequence["Study"]) -> str:
        """The model and the task, and whatever else differs among these studies."""
        return ", ".join([self.model, self.task, *self.differences(among)])

    def title_in_setting(self, among: Sequence["Study"]) -> str:
        """For use under a heading that names the setting already."""
        several = len({each.detector for each in among}) > 1
        return f"{self.model}{f', ranked by {self.detector}' if several else ''}{self._prompts}"

    def differences(self, among: Sequence["Study"]) -> list[str]:
        """Its dataset, negatives, detector and prompts, where these studies differ in them."""
        parts = ("dataset", "negatives", "detector", "prompt_set")
        return [vars(self)[part] for part in parts if len({vars(s)[part] for s in among}) > 1]

    @property
    def _prompts(self) -> str:
        return "" if self.prompt_set == "default" else f", prompts {self.prompt_set}"


def short_names(names: Collection[str], width: int) -> dict[str, str]:
    """For each name, one of at most `width` characters that tells it from the others."""
    names = sorted(names)
    bare = [name.rpartition("/")[2] for name in names]
    numbered = [f"{number} {each}" for number, each in enumerate(bare, 1)]
    choices = (names, bare, _cut(_unshared(names) or bare, width), _cut(numbered, width))
    fitting = (own for own in choices if all(len(each) <= width for each in own))
    return dict(zip(names, next(own for own in fitting if len(set(own)) == len(own)), strict=True))


def _unshared(names: list[str]) -> list[str]:
    """The names with … for the words that all of them have. Empty if there are no such words."""
    words = [re.findall(r"[\W_]*[^\W_]+", name) for name in names]
    if len(names) < 2 or not (shared := set.intersection(*map(set, words))):
        return []
    elided = ("".join("…" if word in shared else word for word in own) for own in words)
    return [re.sub(r"…+\W?", "…", each) for each in elided]


def _cut(names: list[str], width: int) -> list[str]:
    return [each if len(each) <= width else each[: width - 1] + "…" for each in names]
