"""What `check` found, as text, JSON, JUnit and Markdown."""

import re
from dataclasses import asdict, dataclass, field
from xml.etree import ElementTree

from spurlens.names import printable
from spurlens.results.formats import as_json
from spurlens.store.suites.outcomes import Outcome

_MOST_LISTED = 12  # problems, so that all of it takes under 20 lines
_WORST_FIRST: list[Outcome] = ["fail", "undecided", "pass"]
# Only a pass may let a build through, so `undecided` is not `skipped`.
_JUNIT_TAGS: dict[Outcome, str] = {"fail": "failure", "undecided": "error"}


@dataclass(frozen=True)
class Result:
    """One test. A `figure` is the effect of a cue, or else a rate."""

    test: str  # shortcut, new shortcut, recognition, hallucination or answers
    outcome: Outcome
    message: str
    class_: str | None = None
    cue: str | None = None
    figure: float | None = None
    pinned: float | None = None
    limit: float | None = None
    pictures: int | None = None


@dataclass(frozen=True)
class Checked:
    model: str
    pinned_on: str
    results: list[Result]
    summary: list[str] = field(default_factory=list)  # a sentence for each kind of test

    @property
    def outcome(self) -> Outcome:
        return min((each.outcome for each in self.results), key=_WORST_FIRST.index)

    @property
    def problems(self) -> list[Result]:
        """The failures come first."""
        found = (each for each in self.results if each.outcome != "pass")
        return sorted(found, key=lambda each: _WORST_FIRST.index(each.outcome))

    def text(self) -> str:
        headline = f"{self.outcome.upper()}: {self._subject}"
        problems = [f"  {_one_line(each)}" for each in self._listed]
        return "\n".join([_one_line(headline), *problems, *map(_one_line, self.summary)]) + "\n"

    def markdown(self) -> str:
        headline = f"### {self.outcome.upper()}: {_escaped(self._subject)}"
        problems = "\n".join(f"- {_escaped(each)}" for each in self._listed)
        summary = " ".join(map(_escaped, self.summary))
        return "\n\n".join(filter(None, [headline, problems, summary])) + "\n"

    def json(self) -> str:
        results = [
            {name.removesuffix("_"): value for name, value in asdict(each).items()}
            for each in self.results
        ]
        models = {"model": self.model, "pinned_on": self.pinned_on}
        return as_json({"outcome": self.outcome, **models, "results": results}) + "\n"

    def junit(self) -> str:
        outcomes = [each.outcome for each in self.results]
        counts = {f"{tag}s": str(outcomes.count(own)) for own, tag in _JUNIT_TAGS.items()}
        counts["tests"] = str(len(outcomes))
        root = ElementTree.Element("testsuites", counts)
        suite = ElementTree.SubElement(root, "testsuite", counts, name=_one_line(self._subject))
        for each in self.results:
            name = _one_line(" / ".join(filter(None, [each.class_, each.cue]))) or "all"
            case = ElementTree.SubElement(suite, "testcase", classname=each.test, name=name)
            if tag := _JUNIT_TAGS.get(each.outcome):
                problem = ElementTree.SubElement(case, tag, type=each.outcome)
                problem.text = problem.attrib["message"] = _one_line(each.message)
        ElementTree.indent(root)
        return f'<?xml version="1.0" encoding="utf-8"?>\n{ElementTree.tostring(root, "unicode")}\n'

    @property
    def _subject(self) -> str:
        return f"{self.model}, against a suite pinned on {self.pinned_on}"

    @property
    def _listed(self) -> list[str]:
        lines = [f"{each.outcome}: {each.message}" for each in self.problems]
        if more := lines[_MOST_LISTED:]:
            return [*lines[:_MOST_LISTED], f"and {len(more)} more, which --format json lists"]
        return lines


def _one_line(text: str) -> str:
    """With nothing in it that a terminal acts on, or that XML cannot hold."""
    return re.sub("[\ud800-\udfff\ufffe\uffff]", "?", printable(" ".join(text.split())))


def _escaped(text: str) -> str:
    """On GitHub, a backslash does not keep @name from calling a person, but a joiner does."""
    marked = re.sub(r"[\\`*_\[\]<>&|~$#!]|:(?=\S)|(?<=www)\.", r"\\\g<0>", _one_line(text))
    return marked.replace("@", "@&#8288;")
