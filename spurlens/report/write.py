"""Fits a report into its size limit and writes it."""

from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from spurlens.errors import SpurlensError
from spurlens.report.contents import gather
from spurlens.report.galleries import choose_galleries
from spurlens.report.page import Page
from spurlens.scope import EVERYTHING, Scope
from spurlens.store import Store

MAX_BYTES = 14_000_000
_BANNER = 300  # bytes kept free for the notice that pictures are missing
# The cues listed for each audit: all, or fewer if the text would take half of the size limit.
_CUE_LIMITS = (None, 10, 3)


@dataclass(frozen=True)
class Written:
    size: int  # in bytes
    audits: int  # the finished ones
    pictures: int
    missing: int  # pictures that could not be read
    without_gallery: int  # audits whose pictures did not fit
    whole: bool  # whether everything in scope is audited


def write_report(
    store: Store,
    out: str | Path,
    scope: Scope = EVERYTHING,
    *,
    model: str | None = None,
    detector: str | None = None,
    images: str | Path | None = None,
    max_bytes: int = MAX_BYTES,
) -> Written:
    """Write the audits in scope as one HTML file. `images` stands in for a folder that has moved.

    To fit `max_bytes` it leaves out pictures, then each audit's smallest gaps, but never an audit.
    """
    target = Path(out).expanduser().resolve()
    if target == store.path or target.suffix in (".duckdb", ".example"):
        raise SpurlensError(f"{out} names a database. Name the report, as in report.html.")
    if target.exists() and not target.is_file():
        raise SpurlensError(f"{out} is not a file. Name the report, as in report.html.")
    if not target.parent.is_dir():
        raise SpurlensError(f"There is no folder {Path(out).parent}.")

    contents = gather(store, scope, model, detector)
    for max_cues in _CUE_LIMITS:
        page = Page(contents, max_cues)
        if (text_bytes := len(page.render())) < max_bytes / 2:
            break
    folder = None if images is None else Path(images)
    galleries = choose_galleries(store, contents, folder, max_bytes - text_bytes - _BANNER, page)
    html = page.render(
        galleries.by_audit, galleries.pairs, galleries.thumbnails.values(), len(galleries.missing)
    )

    try:
        with TemporaryDirectory(prefix=".spurlens-", dir=target.parent) as drafts:
            (draft := Path(drafts, "report.html")).write_bytes(html)
            draft.replace(target)
    except OSError as error:
        raise SpurlensError(f"Cannot write {out}: {error.strerror}.") from error
    return Written(
        size=len(html),
        audits=len(contents.audits),
        pictures=len(galleries.thumbnails),
        missing=len(galleries.missing),
        without_gallery=len(contents.audits) - len(galleries.by_audit),
        whole=contents.found.whole,
    )
