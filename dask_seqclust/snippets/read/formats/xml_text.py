"""Parses Carrot2's and Solr's XML into the values of their JSON, and cuts a long text of it."""

import re
from typing import Any
from xml.etree.ElementTree import Element, ParseError, fromstring

from dask_seqclust.snippets.read.formats.responses import Broken, Record

_DECLARED = re.compile(rb"""<\?xml[^>]*encoding=["'](?!utf)([\w.-]+)""", re.IGNORECASE)
_PROLOGUE = re.compile(r"<\?xml\b[^>]*>|<!DOCTYPE[^>[]*>", re.IGNORECASE)
_START = re.compile(rb"<(searchresult|response)[\s>]")


def declared_encoding(head: bytes) -> str | None:
    declared = _DECLARED.match(head)
    return declared[1].decode() if declared else None


def xml_values(text: str) -> list[Any]:
    try:
        root = fromstring(f"<all>{_PROLOGUE.sub('', text)}</all>")  # there may be several roots
        values = [*map(_carrot2, root.iter("searchresult")), *map(_solr, root.iter("response"))]
    except (ParseError, RecursionError) as error:
        return [Broken(f"broken XML ({error}); mend it")]
    found = f"<{root[0].tag}>" if len(root) else "no element"
    return values or [Broken(f"holds {found}, not Carrot2's <searchresult> or Solr's <response>")]


def split_xml(data: bytes) -> tuple[bytes, bytes]:
    """The whole responses that `data` starts with, and the rest, which keeps the outer tags."""
    starts = list(_START.finditer(data))
    if len(starts) < 2:
        return b"", data
    first, last = starts[0].start(), starts[-1].start()
    return data[first:last], data[:first] + data[last:]


def _carrot2(result: Element) -> Record:
    def fields(document: Element) -> Record:
        return document.attrib | {child.get("key", child.tag): _text(child) for child in document}

    documents = [fields(document) for document in result.iterfind("document")]
    return {"query": result.findtext("query"), "documents": documents}


def _text(element: Element) -> str:
    # Carrot2 keeps a custom field's text in an attribute of a <value>.
    values = (value.get("value", "") for value in element.iter("value"))
    return "".join([*element.itertext(), *values])


def _solr(element: Element) -> Any:
    if element.tag in ("response", "lst", "doc"):
        return {child.get("name", "response"): _solr(child) for child in element}
    if element.tag in ("arr", "result"):
        inner = list(map(_solr, element))
        return {"docs": inner} if element.tag == "result" else inner
    return "".join(element.itertext())
