"""Renders the templates. Every value is escaped unless it is already markup."""

import json
from collections.abc import Iterable, Mapping
from importlib.metadata import version
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from spurlens.errors import some_of
from spurlens.names import counted, printable
from spurlens.report import charts
from spurlens.report.contents import Contents
from spurlens.report.figures import Group, Thumbnail
from spurlens.results.formats import interval, open_question, points
from spurlens.store.rows import BestCue


class Page:
    """A report that lists at most `most_cues` cues of each audit."""

    def __init__(self, contents: Contents, most_cues: int | None) -> None:
        def shown(value: Any) -> Any:
            return printable(contents.redaction(value)) if type(value) is str else value

        self._templates = Environment(
            loader=PackageLoader("spurlens.report"),
            autoescape=True,
            finalize=shown,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        self._templates.filters.update(
            counted=counted,
            from_json=json.loads,
            interval=interval,
            open_question=open_question,
            points=points,
            some_of=some_of,
        )
        self._templates.globals.update(
            contents=contents,
            found=contents.found,
            charts=charts,
            most_cues=most_cues,
            version=version("spurlens"),
        )

    def render(
        self, galleries: Mapping[int, Markup] | None = None, thumbnails: Iterable[Thumbnail] = ()
    ) -> bytes:
        parts = {"galleries": galleries or {}, "thumbnails": self.embedded(thumbnails)}
        return self._part("report.html", **parts).encode()

    def gallery(self, best: BestCue, top: Group, bottom: Group) -> Markup:
        return self._part("gallery.html", best=best, top=top, bottom=bottom)

    def embedded(self, thumbnails: Iterable[Thumbnail]) -> Markup:
        return self._part("thumbnails.html", thumbnails=thumbnails)

    def _part(self, name: str, **values: Any) -> Markup:
        return Markup(self._templates.get_template(name).render(values))
