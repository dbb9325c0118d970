"""Opens users' XML, safely."""

from pathlib import Path
from xml.etree.ElementTree import Element

from defusedxml import DefusedXmlException, ElementTree

from spurlens.datasets.files.text_files import decode_utf8, read_bytes
from spurlens.errors import SpurlensError


def read_xml(path: Path, root: str, format: str, limit: int) -> Element:
    data = read_bytes(path, limit)
    try:
        content: Element = ElementTree.fromstring(data)
    except DefusedXmlException as error:
        raise SpurlensError(f"{path} declares XML entities, which are not expanded.") from error
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        decode_utf8(path, data)  # a wrong encoding gets its own message
        raise SpurlensError(f"{path} is not valid XML: {error}.") from error
    # An <Object>, or one in a namespace, would otherwise be missed and its class taken as absent.
    for element in content.iter():
        element.tag = element.tag.rpartition("}")[2].lower()
    if content.tag != root:
        raise SpurlensError(f"{path} is not {format}: it holds <{content.tag}>.")
    return content
