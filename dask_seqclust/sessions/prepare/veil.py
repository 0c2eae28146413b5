"""Hides the parts of addresses that only one visitor had, as reports and models get passed on."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import Any

import numpy as np

from dask_seqclust.sessions.collection import Sessions
from dask_seqclust.sessions.ragged import Indices
from dask_seqclust.sessions.read.selection import known_column

HIDDEN = ":private"
MOST_SHOWN = 50_000  # a model lists the pages that show, so the rarest beyond this are hidden too
_PARTS = re.compile(r"[/?#][^/?#]*|^[^/?#]+")
_STAND_INS = ("/:id", "/*")
_SEVERAL = -1


@dataclass(frozen=True)
class Veil:
    """`shown` has every start of an address that may be shown, such as `/users/:private/cart`."""

    shown: frozenset[str]

    @classmethod
    def showing(cls, pages: Iterable[str]) -> "Veil":
        return cls(frozenset(start for page in pages for start in accumulate(_PARTS.findall(page))))

    @classmethod
    def learn(cls, sessions: Sessions, known: Iterable[str] = ()) -> "Veil":
        """Show what two visitors or more had, and the `known` pages."""
        visitors, visits = _sole_visitors(sessions)
        shown = set(cls.showing(known).shown)
        addresses = [at for at, page in enumerate(sessions.pages) if _is_address(page)]
        waiting = [("", _PARTS.findall(sessions.pages[at]), at) for at in addresses]
        while waiting:  # a level at a time, as all that is hidden on one level is alike below it
            had: dict[str, int] = {}
            for start, parts, at in waiting:
                if had.setdefault(start + parts[0], visitors[at]) != visitors[at]:
                    had[start + parts[0]] = _SEVERAL
            shown.update(start for start, visitor in had.items() if visitor == _SEVERAL)
            waiting = [(_grown(a, b[0], shown), b[1:], at) for a, b, at in waiting if len(b) > 1]
        veil = cls(frozenset(shown))
        if len(addresses) <= MOST_SHOWN:
            return veil
        names, places = np.unique(veil.names(sessions.pages), return_inverse=True)
        commonest = np.argsort(-np.bincount(places, visits), kind="stable")[:MOST_SHOWN]
        return cls.showing([*known, *names[commonest].tolist()])

    def name(self, page: str) -> str:
        if page in self.shown or not _is_address(page):
            return page
        name = ""
        for part in _PARTS.findall(page):
            name = _grown(name, part, self.shown)
        return name

    def is_catch_all(self, page: str) -> bool:
        """Whether it stands for whatever is rare in a known place, which depends on the sample."""
        parts = _PARTS.findall(page)
        if not any(map(_is_stand_in, parts)):
            return False
        while parts and _is_stand_in(parts[-1]):
            parts.pop()
        return not parts or "".join(parts) in self.shown

    def names(self, pages: Iterable[str]) -> list[str]:
        return list(map(self.name, pages))

    def over(self, sessions: Sessions) -> Sessions:
        """The sessions as they may be shown, with the account of their reading."""
        lists = {key: sessions.reading.get(key) for key in ("sites", "routes", "grouping")}
        account = {key: self._showable(key, found) for key, found in lists.items() if found}
        sessions = replace(sessions, reading={**sessions.reading, **account})
        if (names := tuple(self.names(sessions.pages))) == sessions.pages:
            return sessions
        veiled = Sessions.from_codes(names, sessions.distinct, sessions.rows)
        return replace(sessions, pages=veiled.pages, distinct=veiled.distinct, rows=veiled.rows)

    def rules(self, rules: Mapping[str, Any]) -> dict[str, Any]:
        """The rules of reading, without those that would spell out what is hidden."""
        if not rules:
            return {}
        sites, routes, id_parents = (rules[key] for key in ("sites", "routes", "id_parents"))
        on_sites = ["", *(sites or ())]
        return {
            **rules,
            # A hidden site still counts, as pages name theirs only where there are several.
            "sites": sites and (sites if len(sites) < 2 else self._showable("sites", sites)),
            "routes": routes
            and {
                path: keys
                for path, keys in routes.items()
                if any(site + path in self.shown for site in on_sites)
            },
            "id_parents": id_parents and [path for path in id_parents if self.name(path) == path],
            "rare_parents": {
                path: [child for child in children if f"{path}/{child}" in self.shown]
                for path, children in rules["rare_parents"].items()
                if self.name(path) == path
            },
        }

    def _showable(self, kind: str, texts: Sequence[str]) -> list[str]:
        if kind == "sites":
            return [site if site in self.shown else HIDDEN for site in texts]
        return [text for text in texts if HIDDEN not in self.name(text.partition("?")[0])]


def needs_veil(sessions: Sessions) -> bool:
    """Whether visitors can be told apart. States, such as "n/a", are no addresses."""
    visitors = known_column(sessions, "visitor")
    if sessions.periods is not None or visitors is None:
        return False
    return visitors.n_unique() > 1 or "selections" in sessions.reading


def _is_stand_in(part: str) -> bool:
    return part == "/*" or part.endswith(HIDDEN)


def _is_address(page: str) -> bool:
    return "/" in page or "?" in page


def _grown(start: str, part: str, shown: frozenset[str] | set[str]) -> str:
    # A later reading lacks the rules that grouped or routed pages below a hidden part.
    if start.endswith(HIDDEN) and part[0] == "?":
        return start
    regrouped = HIDDEN in start and part in _STAND_INS
    if (start + part in shown and not regrouped) or part == "/":
        return start + part
    return start + part[0] * (part[0] in "/?#") + HIDDEN


def _sole_visitors(sessions: Sessions) -> tuple[list[int], Indices]:
    """For each page: the one visitor who had it, or `_SEVERAL`; and its visits."""
    distinct, visitors = sessions.distinct, known_column(sessions, "visitor")
    # The sessions of unknown visitors might all be one person's.
    numbers = (
        np.arange(len(sessions))
        if visitors is None
        else visitors.rank("dense").fill_null(0).to_numpy().astype(np.int64)
    )
    ends = []
    for extreme, start in ((np.minimum, len(sessions)), (np.maximum, -1)):
        by_row, by_page = np.full(len(distinct), start), np.full(len(sessions.pages), start)
        extreme.at(by_row, sessions.rows, numbers)
        extreme.at(by_page, distinct.codes, np.repeat(by_row, distinct.lengths))
        ends.append(by_page)
    visits = np.bincount(
        distinct.codes, np.repeat(sessions.weights, distinct.lengths), len(by_page)
    )
    lowest, highest = ends
    return np.where(lowest < highest, _SEVERAL, lowest).tolist(), visits.astype(np.int64)
