"""Puts the clusters' rules into plain words."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from urllib.parse import unquote

from dask_seqclust.sessions.describe.profiles import Profile
from dask_seqclust.sessions.describe.rules import NameRule
from dask_seqclust.sessions.prepare.veil import HIDDEN
from dask_seqclust.sessions.wording import either, path_text, shorten

LABEL_LENGTH = 32

_FILE_ENDING = re.compile(
    r"(/(index|default))?\.([sx]?html?|php|aspx?|jsp|cfm|cgi|do)(?=$|\?)", re.I
)
_PLACEHOLDER = re.compile(r"\*+|:\w+|\{\w*\}")


def name_clusters(rules: Sequence[NameRule | None], profiles: Sequence[Profile]) -> list[str]:
    """A different name for each cluster: its rule in words, or else that it is mixed."""
    hints = [
        [trait.pages[0] for trait in profile.pages if HIDDEN not in trait.pages[0]][:2]
        for profile in profiles
    ]
    pages = [rule.pages if rule else hint for rule, hint in zip(rules, hints, strict=True)]
    labels = page_labels({page for some in pages for page in some})
    words = ([labels[page] for page in some] for some in pages)
    return told_apart([_worded(*named) for named in zip(rules, words, strict=True)])


def told_apart(names: Sequence[str]) -> list[str]:
    taken = Counter(names)
    return [name if taken[name] == 1 else f"{name} #{at}" for at, name in enumerate(names)]


def _worded(rule: NameRule | None, labels: Sequence[str]) -> str:
    if rule is None:
        return "Mixed visits" + f", some to {either(labels)}" * bool(labels)
    if rule.kind == "path" and len(labels) > 1:
        return path_text(labels, len(labels))
    return f"Visits to {either(labels)}"


def page_labels(pages: Iterable[str]) -> dict[str, str]:
    """Short words for each page, with as much of its path as tells it from the others."""
    listed = sorted(pages)
    return dict(zip(listed, _first_unshared([_labels(page) for page in listed]), strict=True))


def _first_unshared(choices: Sequence[Sequence[str]]) -> list[str]:
    """Each list's first choice. Those that clash move on to their next, while they have one."""
    left = [list(options) for options in choices]
    while True:
        taken = Counter(options[0] for options in left)
        clashing = [options for options in left if taken[options[0]] > 1 and len(options) > 1]
        if not clashing:
            return [options[0] for options in left]
        for options in clashing:
            del options[0]


def _labels(page: str) -> list[str]:
    """From the last part of a path, through more and more of it, to the page as it is."""
    parts = [page]
    if "/" in page:
        path = _FILE_ENDING.sub(lambda found: "/" if found[1] else "", page)
        parts = [part for part in re.split(r"[/#!]+|[?&](?:\w+=)?", path) if part] or ["home"]
    words = [
        "item"
        if _PLACEHOLDER.fullmatch(part)
        else re.sub(r"[_\s]+|(?<=[^\W\d])-|-(?=[^\W\d])", " ", part)
        for part in map(unquote, parts)
    ]
    # "/products/:id" and "/blog/2024/05" say nothing without the word before.
    wordy = (at for at, word in enumerate(words) if word != "item" and re.search(r"[^\W\d]", word))
    tails = (words[start:] for start in range(max(wordy, default=0), -1, -1))
    texts = (" ".join(dict.fromkeys(tail)).strip() for tail in tails)
    labels = [_first_words(text[0].upper() + text[1:]) for text in texts if text]
    return [*labels, shorten(page, 2 * LABEL_LENGTH).strip() or "(blank)"]


def _first_words(text: str) -> str:
    whole_words = text[:LABEL_LENGTH].rpartition(" ")[0]
    cut = len(text) > LABEL_LENGTH and len(whole_words) > LABEL_LENGTH // 2
    return shorten(f"{whole_words}…" if cut else text, LABEL_LENGTH)
