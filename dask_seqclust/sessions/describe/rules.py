"""Finds for each cluster a short rule that most of its sessions fit, and most others do not."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from dask_seqclust.sessions.cluster.sampling import draw
from dask_seqclust.sessions.collection import Sessions
from dask_seqclust.sessions.describe.placement import Placement
from dask_seqclust.sessions.occurrences import Flags, following, holding, owners
from dask_seqclust.sessions.prepare.veil import HIDDEN
from dask_seqclust.sessions.ragged import Floats, Indices, Ragged

MOST_PAGES = 4
LEAST_SHARE, LEAST_LEAD = 0.5, 0.2
# What a rule's number of pages adds to its lead. A path tells more the longer it is; a list, less.
_WORTH = {"path": (0, 0, 0.14, 0.26, 0.28), "any": (0, 0, -0.1, -0.17, -0.24)}
_SAMPLED_PAGES, _SAMPLED_SESSIONS = 40_000, 2_000  # of a cluster, and as many of the others
_PATH_PAGES, _LISTED_PAGES, _BEAM, _VERIFIED = 10, 40, 5, 8
_SAMPLING_ERROR = 0.03
_WORTH_OF_SPAN = 0.1  # for a path from the start of a journey to its end


@dataclass(frozen=True)
class NameRule:
    """A session fits a `path` if it holds the pages in this order, and `any` if it holds one."""

    kind: Literal["path", "any"]
    pages: tuple[str, ...]

    def fitting(self, sessions: Sessions) -> Flags:
        """Which distinct sessions fit."""
        codes = {page: code for code, page in enumerate(sessions.pages) if page in self.pages}
        return _fitting(sessions.distinct, self.kind, [codes.get(p, -1) for p in self.pages])


class Claim(NamedTuple):
    """The share of a cluster's sessions that fit its rule, and of the other clusters' together."""

    share: float
    elsewhere: float

    @property
    def holds(self) -> bool:
        return self.share >= LEAST_SHARE and self.share - self.elsewhere >= LEAST_LEAD


class _Trial(NamedTuple):
    merit: float
    kind: Literal["path", "any"]
    codes: tuple[int, ...]
    claim: Claim


@dataclass(frozen=True, eq=False)
class Grouped:
    """Whole sessions, with the cluster (or -1) and the weight of each distinct one."""

    sessions: Sessions
    labels: Indices
    weights: Floats
    usable: Flags  # the pages that a rule may have: none that is hidden, or only past a funnel

    @classmethod
    def of(cls, placement: Placement, with_hidden: bool = False) -> "Grouped":
        """Equal sessions may differ in their labels, where an event cut one of them short."""
        sessions, screening, width = placement.sessions, placement.screening, placement.k + 1
        compared = screening.is_compared
        keys = (sessions.rows * width + placement.labels + 1)[compared]
        kinds, places = np.unique(keys, return_inverse=True)
        rows, shifted = np.divmod(kinds, width)
        spelt_out = Sessions(
            sessions.pages, sessions.distinct.take(rows), places, periods=sessions.periods
        )
        usable = np.array([with_hidden or HIDDEN not in page for page in sessions.pages], bool)
        usable &= np.bincount(screening.compared.distinct.codes, minlength=len(usable)) > 0
        weights = np.bincount(places, screening.weights[compared]).astype(np.float64)
        return cls(spelt_out, shifted - 1, weights, usable)

    def sides(self, cluster: int) -> tuple[Floats, Floats]:
        inside = self.labels == cluster
        return self.weights * inside, self.weights * (~inside & (self.labels >= 0))

    def claim(self, cluster: int, rule: NameRule) -> Claim:
        fits = rule.fitting(self.sessions)
        return Claim(*(float(side[fits].sum() / (side.sum() or 1)) for side in self.sides(cluster)))

    def claims(self, rules: Sequence[NameRule | None]) -> list[Claim | None]:
        return [self.claim(at, rule) if rule else None for at, rule in enumerate(rules)]

    def rules(self, clusters: int) -> list[NameRule | None]:
        """A different rule for each cluster, where one holds on all sessions."""
        rules: list[NameRule | None] = []
        for cluster in range(clusters):
            ranked = sorted(_RuleSearch(self, cluster).candidates(), key=lambda c: -c.merit)
            tried = (
                NameRule(kind, tuple(self.sessions.pages[code] for code in codes))
                for _, kind, codes, _ in [c for c in ranked if c.claim.holds][:_VERIFIED]
                + [c for c in ranked if not c.claim.holds and _nearly_holds(c.claim)][:_VERIFIED]
            )
            true = (rule for rule in tried if rule not in rules and self.claim(cluster, rule).holds)
            rules.append(next(true, None))
        return rules


class _RuleSearch:
    """Tries rules on a sample. `inside` and `outside` are its weights, and each sums to 1."""

    def __init__(self, grouped: Grouped, cluster: int) -> None:
        distinct, usable, sides = grouped.sessions.distinct, grouped.usable, grouped.sides(cluster)
        size = int(np.clip(_SAMPLED_PAGES / distinct.lengths.mean(), 300, _SAMPLED_SESSIONS))
        (ours, inside), (others, outside) = (draw(s, size, np.random.default_rng(0)) for s in sides)
        self.sample = distinct.take(np.append(ours, others))
        self.inside = np.append(inside / (inside.sum() or 1), 0 * outside)
        self.outside = np.append(0 * inside, outside / (outside.sum() or 1))
        visits = np.unique(owners(self.sample) * len(usable) + self.sample.codes)
        rows, pages = np.divmod(visits, len(usable))
        self.shares = np.bincount(pages, self.inside[rows], len(usable)) * usable
        self.leads = self.shares - np.bincount(pages, self.outside[rows], len(usable))
        rows, codes = owners(self.sample), self.sample.codes
        along = (np.arange(len(codes)) - self.sample.offsets[rows]) / self.sample.lengths[rows]
        sums, seen = (np.bincount(codes, self.inside[rows] * x, len(usable)) for x in (along, 1))
        self.places = sums / np.maximum(seen, 1e-12)  # how far into a session each page comes

    def candidates(self) -> Iterator[_Trial]:
        by_lead = np.argsort(-self.leads, kind="stable")
        common = by_lead[self.shares[by_lead] >= LEAST_SHARE - _SAMPLING_ERROR][:_PATH_PAGES]
        yield from self._grow("path", common.tolist())
        yield from self._grow("any", by_lead[self.leads[by_lead] > 0][:_LISTED_PAGES].tolist())

    def _grow(self, kind: Literal["path", "any"], pages: list[int]) -> Iterator[_Trial]:
        """A beam search, a page at a time."""
        held = {page: holding(self.sample, self.sample.codes == page) for page in pages}
        beam: list[tuple[int, ...]] = [()]
        for length in range(1, MOST_PAGES + 1):
            if kind == "path":
                longer = [(*codes, page) for codes in beam for page in pages]
                fits = (following(self.sample, codes) for codes in longer)
            else:
                sets = (frozenset([*codes, page]) for codes in beam for page in pages)
                longer = [
                    tuple(sorted(codes, key=lambda page: (-self.shares[page], page)))
                    for codes in dict.fromkeys(sets)
                    if len(codes) == length
                ]
                fits = (np.logical_or.reduce([held[page] for page in codes]) for codes in longer)
            found = [self._judge(kind, *rule) for rule in zip(longer, fits, strict=True)]
            yield from found
            if kind == "path":  # a longer path fits no more sessions
                found = [c for c in found if c.claim.share >= LEAST_SHARE - _SAMPLING_ERROR]
            # A list that is still short of half the cluster has to go for coverage too.
            found.sort(key=lambda c: -c.merit - min(c.claim.share, LEAST_SHARE))
            beam = [candidate.codes for candidate in found[: _BEAM * (1 + (length == 1))]]

    def _judge(self, kind: Literal["path", "any"], codes: tuple[int, ...], fits: Flags) -> _Trial:
        claim = Claim(float(self.inside[fits].sum()), float(self.outside[fits].sum()))
        worth = _WORTH[kind][len(set(codes))]
        if kind == "path":  # a page that everyone sees adds less, and a repeat nothing
            telling = self.leads[list(codes)].min() / max(self.leads.max(), LEAST_LEAD)
            worth += _WORTH_OF_SPAN * (self.places[codes[-1]] - self.places[codes[0]])
            worth = worth * max(telling, 0.5) - 0.01 * (len(codes) - len(set(codes)))
        return _Trial(round(claim.share - claim.elsewhere + worth, 9), kind, codes, claim)


def _nearly_holds(claim: Claim) -> bool:
    return Claim(claim.share + _SAMPLING_ERROR, claim.elsewhere).holds


def _fitting(sessions: Ragged, kind: str, codes: Sequence[int]) -> Flags:
    if kind == "path":
        return following(sessions, codes)
    return holding(sessions, np.isin(sessions.codes, codes))
