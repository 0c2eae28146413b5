"""Plain names for clusters, made from the part of the medoid that their sessions share."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from urllib.parse import unquote

from dask_seqclust.sessions.describe.profiles import Trait
from dask_seqclust.sessions.wording import counted, path_text, runs, shorten

NAME_PAGES = 4
NAME_LENGTH = 48
LABEL_LENGTH = 32
# A page of the medoid is left out of the name if it is this much rarer than its commonest page.
LEAST_SHARE = 0.4
# A name starts and ends with pages that set the cluster apart at least this well, beside the best.
END_LEAD = 0.7

_FILE_ENDING = re.compile(
    r"(/(index|default))?\.([sx]?html?|php|aspx?|jsp|cfm|cgi|do)(?=$|\?)", re.I
)
_PLACEHOLDER = re.compile(r"\*+|:\w+|\{\w*\}")


def name_clusters(medoids: Sequence[Sequence[str]], traits: Sequence[Sequence[Trait]]) -> list[str]:
    """A different name for each cluster. `traits` tell how common each medoid's pages are."""
    labels = page_labels({page for medoid in medoids for page in medoid})
    choices = [_names(*cluster, labels) for cluster in zip(medoids, traits, strict=True)]
    names = _first_unshared(choices)
    taken = Counter(names)
    return [name if taken[name] == 1 else f"{name} #{at}" for at, name in enumerate(names)]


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


def _names(medoid: Sequence[str], traits: Sequence[Trait], labels: dict[str, str]) -> list[str]:
    """From the shortest name to the most exact."""
    key_pages = _key_pages(medoid, traits, labels) if traits else set(medoid)
    steps = [page for page, _ in runs(page for page in medoid if page in key_pages)]
    if len(steps) > NAME_PAGES:
        steps = list(dict.fromkeys(steps))
    name = path_text((labels[page] for page in steps), NAME_PAGES)
    if len(steps) == 1 and len(set(medoid)) > 1:
        role = "From" if steps[0] == medoid[0] else "To" if steps[0] == medoid[-1] else "Via"
        name = f"{role} {name}"
    length = counted(len(medoid), "page")
    return [name, f"{name} ({length})", path_text((labels[page] for page in medoid), 6)]


def _key_pages(medoid: Sequence[str], traits: Sequence[Trait], labels: dict[str, str]) -> set[str]:
    """Where the journey's own part starts and ends, then what else sets it apart most."""
    commonest = max(trait.share for trait in traits)
    leads = {
        trait.pages[0]: trait.share - trait.elsewhere
        for trait in traits
        if trait.share >= LEAST_SHARE * commonest
    }
    least_lead = END_LEAD * max(leads.values())
    own = [page for page in medoid if leads.get(page, -1) >= least_lead]
    by_lead = sorted(leads, key=lambda page: -leads[page])
    ranked = list(dict.fromkeys([*own[:1], *own[-1:], *by_lead]))[:NAME_PAGES]
    while len(ranked) > 2 and len(" → ".join(labels[page] for page in ranked)) > NAME_LENGTH:
        ranked.pop()
    return set(ranked)
