"""Turns the HTML that search engines put in titles and snippets into plain text."""

import html
import re
from collections.abc import Iterable

from dask_seqclust.snippets.results import Result

_INLINE = "a|abbr|b|big|cite|code|em|font|i|mark|s|small|span|strong|sub|sup|tt|u|wbr"
_BLOCK = (
    "article|blockquote|body|br|center|d[dlt]|div|h[1-6r]|head|html|iframe|img|input|li|link|meta"
    "|[ou]l|p|pre|section|svg|t[dhr]|table|tbody|title"
)
_KNOWN = re.compile(f"{_INLINE}|{_BLOCK}")
_BREAKS = re.compile(_BLOCK)
# Attributes must hold an "=", so that "a<b and c>d" is no tag.
_TAG = re.compile(r"</?([a-z][\w:-]*+)(?:\s[^<>=]*+=[^<>]*+|\s*+/?)>", re.IGNORECASE)
_CLOSING_TAG = re.compile(r"</([a-z][\w:-]*+)\s*+>|<(br)\s*+/?>", re.IGNORECASE)
_HIDDEN = re.compile(
    r"<(script|style)\b[^<>]*+>(?:(?!<\1).)*?</\1\s*>|<!--(?:(?!<!--).)*?-->",
    re.IGNORECASE | re.DOTALL,
)
# Prose sets a tag apart, as in "two <div>s". Markup that lost its end runs on into its text.
_RUNS_ON = re.compile(r"(?!s\b)[\w<&…]|\.\.\.")
# A terminal's colour codes, and control characters other than spaces.
_CONTROL = re.compile(r"\x1b\[[\d;]*+[A-Za-z]|[\0-\x08\x0e-\x1b\x7f]")
_ENTITY = re.compile(r"&(?:amp;)*#?\w{1,32};|&amp;")


def plain_results(
    titles: Iterable[str], snippets: Iterable[str], urls: Iterable[str]
) -> list[Result]:
    columns = (
        map(plain_text, snippets),
        map(plain_text, titles),
        map(str.strip, map(unescape, urls)),
    )
    return list(map(Result._make, zip(*columns, strict=True)))


def plain_text(text: str) -> str:
    """`text` without markup. A tag that it speaks of stays: `a <div> in`, `List<String>`."""
    if "<" in text or "&" in text:
        bare = _without_tags(text)
        is_marked_up, text = bare != text, unescape(bare)
        # Markup that was escaped whole closes its tags. Within markup, what is escaped is text.
        if text != bare and not is_marked_up and _CLOSING_TAG.search(text):
            text = _without_tags(text)
    is_tidy = "  " not in text and text.isprintable()
    return text.strip() if is_tidy else " ".join(_CONTROL.sub("", text).split())


def unescape(text: str) -> str:
    """Decode entities, however often they were escaped. `?a=1&copy=2` holds none."""
    return _ENTITY.sub(_character, text) if "&" in text else text


def _character(entity: re.Match[str]) -> str:
    return html.unescape(entity[0].replace("amp;", ""))


def _without_tags(text: str) -> str:
    if "<" not in text:
        return text
    text = _HIDDEN.sub(" ", text)
    closed = {name.lower() for name, _ in _CLOSING_TAG.findall(text)}

    def replacement(tag: re.Match[str]) -> str:
        name = tag[1].lower()
        is_lone = len(tag[0]) == len(f"<{name}>") and not _RUNS_ON.match(text, tag.end())
        if name not in closed and name != "br" and (is_lone or not _KNOWN.fullmatch(name)):
            return tag[0]
        return " " if _BREAKS.fullmatch(name) else ""

    return _TAG.sub(replacement, text)
