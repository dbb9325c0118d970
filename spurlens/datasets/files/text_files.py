"""Reads users' text, JSON and XML files within size limits, and explains a bad file."""

import codecs
import re
from pathlib import Path
from typing import TypeVar
from xml.etree.ElementTree import Element

import msgspec
from defusedxml import DefusedXmlException, ElementTree

from spurlens.errors import SpurlensError

MEGABYTE = 1_000_000
# For a file that describes a whole dataset. LVIS's largest has 1,100 MB.
MAX_BYTES = 2_000 * MEGABYTE
# For one image's labels, and for YAML, whose parser is slow.
MAX_SMALL_BYTES = 10 * MEGABYTE

# Stricter than `float`, which also takes "nan", "inf" and "1_000".
NUMBER = re.compile(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?", re.IGNORECASE)

_Parsed = TypeVar("_Parsed")


def read_bytes(path: Path, limit: int = MAX_BYTES, most: int = -1) -> bytes:
    """A file's content, or its first `most` bytes."""
    try:
        if (size := path.stat().st_size) > limit:
            raise SpurlensError(
                f"{path} has {size // MEGABYTE:,} MB; the limit for such a file is "
                f"{limit // MEGABYTE:,} MB."
            )
        with path.open("rb") as file:
            return file.read(most)
    except FileNotFoundError as error:
        raise SpurlensError(f"There is no file {path}.") from error
    except OSError as error:
        raise SpurlensError(f"{path} cannot be read: {error.strerror}.") from error


def read_text(path: Path, limit: int = MAX_BYTES) -> str:
    return _decode_utf8(path, read_bytes(path, limit))


def read_lines(path: Path, limit: int = MAX_BYTES) -> list[str]:
    """Every line, stripped. Empty ones stay, so that lines can be numbered."""
    return [line.strip() for line in read_text(path, limit).splitlines()]


def read_json(path: Path, shape: type[_Parsed], what: str) -> _Parsed:
    """Numbers written as strings are taken as numbers."""
    data = read_bytes(path).removeprefix(codecs.BOM_UTF8)
    try:
        return msgspec.json.decode(data, type=shape, strict=False)
    except RecursionError as error:
        raise too_deep(path) from error
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        _decode_utf8(path, data)  # a wrong encoding gets its own message
        where = str(path)
        if byte := re.search(r"\(byte (\d+)\)", str(error)):
            where += f", line {_line_at(data, int(byte[1]))},"
        raise SpurlensError(f"{where} is not {what}: {error}") from error


def read_xml(path: Path, root: str, format: str, limit: int) -> Element:
    data = read_bytes(path, limit)
    try:
        content: Element = ElementTree.fromstring(data)
    except DefusedXmlException as error:
        raise SpurlensError(f"{path} declares XML entities, which are not expanded.") from error
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        _decode_utf8(path, data)  # a wrong encoding gets its own message
        raise SpurlensError(f"{path} is not valid XML: {error}.") from error
    # An <Object>, or one in a namespace, would otherwise be missed and its class taken as absent.
    for element in content.iter():
        element.tag = element.tag.rpartition("}")[2].lower()
    if content.tag != root:
        raise SpurlensError(f"{path} is not {format}: it holds <{content.tag}>.")
    return content


def _decode_utf8(path: Path, data: bytes) -> str:
    where = str(path)
    try:
        # Zero bytes are valid UTF-8, but come from UTF-16, a binary file or an unfinished copy.
        if b"\0" not in data:
            return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        where += f", line {_line_at(error.object, error.start)},"
    raise SpurlensError(
        f"{where} is not UTF-8 text. Save it as UTF-8 (in a spreadsheet: Save As, CSV UTF-8)."
    )


def too_deep(path: Path) -> SpurlensError:
    return SpurlensError(f"{path} is nested hundreds of levels deep; the limit is 100.")


def _line_at(data: bytes, offset: int) -> int:
    return data.count(b"\n", 0, offset) + 1
