"""The audits that differ only in class, and every way in which they are named to a reader."""

from collections.abc import Sequence
from dataclasses import dataclass

VARIANT = ("negatives", "detector", "prompt_set")


@dataclass(frozen=True)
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
        return f"{self.model}: {self.setting}, ranked by {self.detector}{self._prompts}"

    def short_title(self, among: Sequence["Study"]) -> str:
        """The model and the task, and whatever else tells it from these."""
        return ", ".join([self.model, self.task, *self.differences(among, ("dataset", *VARIANT))])

    def title_in_setting(self, among: Sequence["Study"]) -> str:
        """What tells it from the others where its setting is already named."""
        ranked = f", ranked by {self.detector}" if self.differences(among, ["detector"]) else ""
        return f"{self.model}{ranked}{self._prompts}"

    def differences(self, among: Sequence["Study"], parts: Sequence[str] = VARIANT) -> list[str]:
        """Its own value of each part in which these studies differ."""
        differing = [part for part in parts if len({each.parts([part]) for each in among}) > 1]
        return list(self.parts(differing))

    def parts(self, names: Sequence[str]) -> tuple[str, ...]:
        return tuple(vars(self)[name] for name in names)

    @property
    def _prompts(self) -> str:
        return "" if self.prompt_set == "default" else f", prompts {self.prompt_set}"
