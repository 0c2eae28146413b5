"""State sequences by cluster: which states when, for how long, and after which."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from dask_seqclust.sessions.align.measures import Measure
from dask_seqclust.sessions.cluster.sampling import spread
from dask_seqclust.sessions.collection import MISSING_STATE, Sessions
from dask_seqclust.sessions.describe.state_names import period_unit
from dask_seqclust.sessions.quality.figures import SAMPLE_SIZE
from dask_seqclust.sessions.quality.silhouettes import Sample
from dask_seqclust.sessions.ragged import Floats, Indices, Ragged
from dask_seqclust.sessions.wording import runs

MOST_STATES, OTHER_STATES = 30, "(other states)"
INDEX_ROWS = 400
# As in TraMineR's `seqrep`, a neighbourhood reaches a tenth of the greatest distance.
NEIGHBOURHOOD, WANTED_COVERAGE, MOST_TYPICAL = 0.1, 0.5, 5


class TypicalSequence(NamedTuple):
    """`coverage` is the share of the group within the radius, and nearer to it than to others."""

    states: tuple[str, ...]
    coverage: float


@dataclass(frozen=True, eq=False)
class StateProfile:
    """One cluster, or all sequences. All but `size` is weighted.

    Attributes
    ----------
    distribution
        Periods by states: the shares among the sequences that reach the period.
    mean_time
        The periods spent in each state.
    transitions
        States by states: of the periods in one, the share that the other follows.
    representatives
        The sequences with the densest neighbourhoods, none of them in another's.
    sample
        Rows for an index plot, each for an equal weight. The codes are places among the states.
    """

    size: int
    share: float
    distribution: Floats
    mean_time: Floats
    transitions: Floats
    representatives: tuple[TypicalSequence, ...]
    sample: Ragged


@dataclass(frozen=True, eq=False)
class StateDescription:
    """`unit` is what the labels say that a period is. `radius` is that of a neighbourhood."""

    states: tuple[str, ...]
    periods: tuple[str, ...]
    unit: str
    radius: float
    weighted: bool
    clusters: tuple[StateProfile, ...]
    overall: StateProfile

    def document(self) -> dict[str, Any]:
        """Plain JSON. Lists go by `periods` and by `states`."""
        return {
            "states": list(self.states),
            "periods": list(self.periods),
            "unit": self.unit,
            "radius": self.radius,
            "overall": _document(self.overall),
            "clusters": [_document(profile) for profile in self.clusters],
        }

    def tables(self) -> dict[str, pl.DataFrame]:
        """Long tables by name. In the rows for all sequences together, `cluster` is null."""
        tables: dict[str, list[dict[str, Any]]] = {}
        for cluster, profile in (*enumerate(self.clusters), (None, self.overall)):
            for name, row in self._rows(profile):
                tables.setdefault(name, []).append({"cluster": cluster, **row})
        return {name: pl.DataFrame(rows) for name, rows in tables.items()}

    def _rows(self, profile: StateProfile) -> Iterator[tuple[str, dict[str, Any]]]:
        for period, shares in zip(self.periods, profile.distribution.tolist(), strict=True):
            for state, share in zip(self.states, shares, strict=True):
                yield "state_distribution", {"period": period, "state": state, "share": share}
        for at, state in enumerate(self.states):
            yield "mean_time", {"state": state, "periods": profile.mean_time[at]}
            for following, rate in zip(self.states, profile.transitions[at].tolist(), strict=True):
                yield "transition_rates", {"from": state, "to": following, "rate": rate}
        for states, coverage in profile.representatives:
            spells = "-".join(f"({state},{periods})" for state, periods in runs(states))
            yield "representatives", {"sequence": spells, "coverage": coverage}


def describe_states(
    sessions: Sessions, weights: Floats, labels: Indices, k: int, measure: Measure
) -> StateDescription:
    """`weights` and `labels` are those of the distinct sequences. Outliers count only overall."""
    distinct, weights = sessions.distinct, np.asarray(weights, np.float64)
    states, places = _listed_states(sessions, weights)
    shown, length = Ragged(places[distinct.codes], distinct.offsets), int(distinct.lengths.max())
    named = sessions.periods or ()
    periods = (*named[:length], *map(str, range(len(named) + 1, length + 1)))
    rng = np.random.default_rng(0)
    sample = Sample.of(distinct, weights, measure, SAMPLE_SIZE, rng, strata=labels + 1)
    radius, sizes = NEIGHBOURHOOD * float(sample.distances.max()), sessions.weights

    def profile(within: Any) -> StateProfile:
        rows = np.flatnonzero(within & (weights > 0))
        members, own = shown.take(rows), weights[rows]
        typical = _densest(sample, np.flatnonzero(within[sample.rows]), radius)
        covered = _coverages(distinct.take(rows), own, distinct.take(typical), measure, radius)
        journeys = (tuple(sessions.journey(row)) for row in typical)
        return StateProfile(
            int(sizes[within].sum()),
            float(own.sum() / weights.sum()),
            *_tallies(members, own, length, len(states)),
            tuple(sorted(map(TypicalSequence, journeys, covered), key=lambda one: -one.coverage)),
            _index_rows(members, own),
        )

    clusters = tuple(profile(labels == cluster) for cluster in range(k))
    overall = profile(np.ones(len(labels), np.bool_))
    unit, weighted = period_unit(named), not np.array_equal(weights, sizes)
    return StateDescription(states, periods, unit, radius, weighted, clusters, overall)


def _listed_states(sessions: Sessions, weights: Floats) -> tuple[tuple[str, ...], Any]:
    """The commonest states in reading order, and each code's place among them."""
    distinct, pages = sessions.distinct, sessions.pages
    time = np.bincount(distinct.codes, np.repeat(weights, distinct.lengths), len(pages))
    seen = np.argsort(-time, kind="stable")[: np.count_nonzero(time)].tolist()
    listed = sorted(seen[:MOST_STATES], key=lambda code: _reading_order(pages[code]))
    places = np.full(len(pages), len(listed), np.int32)
    places[listed] = np.arange(len(listed))
    return (*(pages[code] for code in listed), *[OTHER_STATES] * (len(seen) > len(listed))), places


def _reading_order(state: str) -> tuple[bool, str]:
    """2 comes before 10, and the missing state last."""
    return state == MISSING_STATE, re.sub(r"\d+", lambda n: n[0].zfill(20), state.casefold())


def _tallies(
    members: Ragged, weights: Floats, length: int, states: int
) -> tuple[Floats, Floats, Floats]:
    """The distribution, the mean times and the transition rates."""
    codes, each = members.codes, np.repeat(weights, members.lengths)
    period = np.arange(len(codes)) - np.repeat(members.offsets[:-1], members.lengths)
    held = np.bincount(period * states + codes, each, length * states).reshape(length, states)
    steps = codes[:-1] * states + codes[1:]
    moved = np.bincount(steps, each[1:] * (period[1:] > 0), states**2).reshape(states, states)
    return _row_shares(held), held.sum(axis=0) / (weights.sum() or 1), _row_shares(moved)


def _row_shares(table: Any) -> Floats:
    totals = table.sum(axis=1, keepdims=True)
    shares: Floats = table / np.where(totals > 0, totals, 1)
    return shares


def _densest(sample: Sample, members: Indices, radius: float) -> Indices:
    """Representatives among some of the sample, as places among the distinct sequences."""
    near, weights = sample.distances[np.ix_(members, members)] <= radius, sample.weights[members]
    covered, chosen = np.zeros(len(members), np.bool_), list[int]()
    for candidate in np.argsort(-np.einsum("ij,j->i", near, weights), kind="stable").tolist():
        if len(chosen) == MOST_TYPICAL or weights[covered].sum() >= WANTED_COVERAGE * weights.sum():
            break
        if not covered[candidate]:
            chosen.append(candidate)
            covered |= near[candidate]
    return sample.rows[members[chosen]]


def _coverages(
    members: Ragged, weights: Floats, typical: Ragged, measure: Measure, radius: float
) -> list[float]:
    if not len(typical):
        return []
    distances = measure.distances(members, typical)
    covered = weights * (distances.min(axis=1) <= radius) / weights.sum()
    return [*map(float, np.bincount(distances.argmin(axis=1), covered, len(typical)))]


def _index_rows(members: Ragged, weights: Floats) -> Ragged:
    """Sorted by their states from the start."""
    if not len(members):
        return members
    drawn = spread(weights, INDEX_ROWS).tolist()
    return members.take(np.array(sorted(drawn, key=lambda row: members[row].tolist())))


def _document(profile: StateProfile) -> dict[str, Any]:
    return {
        "distribution": profile.distribution.round(6).tolist(),
        "mean_time": profile.mean_time.round(6).tolist(),
        "transition_rates": profile.transitions.round(6).tolist(),
        "representatives": [
            {"spells": [*map(list, runs(states))], "coverage": round(coverage, 6)}
            for states, coverage in profile.representatives
        ],
    }
