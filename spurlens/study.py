"""A study is a set of audits that differ only in class. This also names one to a reader."""

from collections.abc import Sequence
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
