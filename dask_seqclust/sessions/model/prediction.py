"""Predicts a session's next page from its last pages and the clusters that it may belong to.

Each cluster has a Markov chain over the last three pages. The chains are mixed by how well each
has foreseen the session so far, so a cluster is only ever inferred from the pages given.
"""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dask_seqclust.errors import InputError
from dask_seqclust.sessions.collection import Sessions
from dask_seqclust.sessions.model.steps import (
    CLUSTER,
    COUNT,
    FIELDS,
    FIRST_PAGE,
    FORGOTTEN,
    HISTORY,
    NEXT,
    START,
    common_pages,
    count_steps,
)
from dask_seqclust.sessions.ragged import Floats, Indices

VERSION = 1
# How many steps' worth of trust the broader estimate gets, for each different next page seen.
_TRUST_IN_POPULARITY = 1
_TRUST = 3
_TRUST_IN_ALL_CLUSTERS = 10
# The chance, at each page, that a visitor turns to something else.
_CHANGE_OF_MIND = 0.01


class NextPage(NamedTuple):
    page: str
    probability: float


@dataclass(frozen=True, eq=False, repr=False)
class NextPages:
    """Counts of steps between pages, and nothing of who took them or when."""

    pages: tuple[str, ...]  # commonest first
    visits: Indices
    steps: Indices

    @classmethod
    def learn(
        cls, sessions: Sessions, labels: Indices | None = None, history: int = HISTORY
    ) -> "NextPages":
        """Learn from sessions and the cluster of each (-1 for none), looking back 1 to 3 pages."""
        labels = np.full(len(sessions), -1) if labels is None else np.asarray(labels, np.int64)
        codes, visits = common_pages(sessions)
        steps = count_steps(sessions, labels, codes, history)
        return cls(tuple(sessions.pages[code] for code in codes), visits, steps)

    def predict(self, pages: Iterable[object], top: int = 3) -> list[NextPage]:
        """The likeliest pages after these, if the session goes on. Unseen pages are passed over."""
        return deque(self.follow(pages, top), maxlen=1)[0]

    def follow(self, pages: Iterable[object], top: int = 3) -> Iterator[list[NextPage]]:
        """The prediction before the first page, and then after each."""
        if isinstance(pages, str | bytes):
            raise InputError("a session is a list of pages, not a string; split it")
        if top < 1:
            raise InputError(f"top must be at least 1, not {top}")
        popular = FIRST_PAGE + np.arange(min(top, len(self.pages)))
        history, belief = [START] * HISTORY, self._cluster_shares
        for code in chain((self._codes.get(str(page)) for page in pages), [None]):
            wanted = np.append(popular, code) if code else popular
            candidates, by_cluster = self._chances(history, wanted)
            chances = belief @ by_cluster
            yield [
                NextPage(self.pages[candidates[at] - FIRST_PAGE], float(chances[at]))
                for at in np.argsort(-chances, kind="stable")[:top]
            ]
            if code:
                belief = belief * by_cluster[:, np.searchsorted(candidates, code)]
                belief *= (1 - _CHANGE_OF_MIND) / belief.sum()
                belief += _CHANGE_OF_MIND * self._cluster_shares
                history = [code, *history[:-1]]
            elif history[0] == START:
                history = [FORGOTTEN] * HISTORY  # under way, but on no page that is known

    def _chances(self, history: list[int], wanted: Indices) -> tuple[Indices, Floats]:
        """The pages seen after the last, with those `wanted`, and their chance in each cluster."""
        steps = _matching(self.steps, 0, history[0])
        candidates = np.union1d(steps[NEXT], wanted)
        shape = len(self._cluster_shares), len(candidates)

        def count(steps: Indices) -> NDArray[np.number]:
            cells = steps[CLUSTER] * shape[1] + np.searchsorted(candidates, steps[NEXT])
            return np.bincount(cells, steps[COUNT], shape[0] * shape[1]).reshape(shape)

        popularity, counts = self._popularity[candidates - FIRST_PAGE], count(steps)
        chances = _refine(popularity, counts.sum(axis=0), _TRUST_IN_POPULARITY)
        chances = _refine(chances, counts, _TRUST)
        for back in range(1, HISTORY):
            if history[back - 1] == START or history[back] == FORGOTTEN:
                return candidates, chances
            steps = _matching(steps, back, history[back])
            counts = count(steps)
            chances = _refine(chances, counts.sum(axis=0), _TRUST)
        return candidates, _refine(chances, counts, _TRUST_IN_ALL_CLUSTERS)

    @cached_property
    def _codes(self) -> dict[str, int]:
        return {page: code for code, page in enumerate(self.pages, FIRST_PAGE)}

    @cached_property
    def _popularity(self) -> Floats:
        return self.visits / max(1, int(self.visits.sum()))

    @cached_property
    def _cluster_shares(self) -> Floats:
        entries = self.steps[COUNT] * (self.steps[0] == START)
        sizes = np.bincount(self.steps[CLUSTER], entries, minlength=1) + 1.0
        return sizes / float(sizes.sum())

    def to_json(self) -> dict[str, Any]:
        return {
            "version": VERSION,
            "pages": list(self.pages),
            "visits": self.visits.tolist(),
            "steps": dict(zip(FIELDS, self.steps.tolist(), strict=True)),
        }

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "NextPages":
        damaged = InputError("the model's next-page counts are damaged; cluster the sessions again")
        try:
            if stored["version"] > VERSION:
                raise InputError("the model's next-page counts are newer; upgrade dask-seqclust")
            pages, visits = tuple(map(str, stored["pages"])), np.array(stored["visits"], np.int64)
            steps = np.array([stored["steps"][field] for field in FIELDS], np.int64)
        except InputError:
            raise
        except (KeyError, TypeError, ValueError, OverflowError):
            raise damaged from None
        if not (
            visits.shape == (len(pages),)
            and steps.ndim == 2
            and np.all(visits > 0)
            and np.all(steps >= 0)
            and np.all(np.diff(steps[0]) >= 0)
            and np.all(steps[CLUSTER] <= visits.sum())
            and np.all((steps[NEXT] >= FIRST_PAGE) & (steps[NEXT] < FIRST_PAGE + len(pages)))
        ):
            raise damaged
        return cls(pages, visits, steps)

    def __contains__(self, page: object) -> bool:
        return page in self._codes

    def __repr__(self) -> str:
        return f"<next pages: {self.steps.shape[1]:,} steps among {len(self.pages):,} pages>"


def _matching(steps: Indices, field: int, page: int) -> Indices:
    """The steps with `page` in `field`, given that they agree in the fields before it."""
    start, stop = np.searchsorted(steps[field], [page, page + 1])
    return steps[:, start:stop]


def _refine(broader: Floats, counts: NDArray[np.number], trust: float) -> Floats:
    """Witten-Bell smoothing: lean on `broader` as far as the counts are few and scattered."""
    lent = trust * np.maximum(1, (counts > 0).sum(axis=-1, keepdims=True))
    refined: Floats = (counts + lent * broader) / (counts.sum(axis=-1, keepdims=True) + lent)
    return refined
