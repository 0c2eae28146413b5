"""Tells real changes since a model's own run from those of chance."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

import numpy as np

from dask_seqclust.sessions.compare.census import Census, Count
from dask_seqclust.sessions.occurrences import Flags
from dask_seqclust.sessions.prepare.veil import HIDDEN
from dask_seqclust.sessions.ragged import Floats, Indices

# Under the promised 5%, as the bound assumes more of the tests than that they share sessions.
FALSE_DISCOVERIES = 0.02
# A change matters if it is of so many points, or of this ratio and felt by so many of all sessions.
LARGE_STEP, LARGE_RATIO, LEAST_REACH = 0.03, 1.2, 0.002

ChangeKind = Literal["goal", "page", "step", "cluster", "unplaced", "misfits"]


class Change(NamedTuple):
    """`cluster` is set where a goal's rate is that of one cluster."""

    kind: ChangeKind
    subject: str | int | None
    before: float
    after: float
    cluster: int | None = None


class Comparison(NamedTuple):
    """Counts to be tested. Up to `doubt` more sessions may have had the subject before."""

    kind: ChangeKind
    subject: str | int | None
    before: Count
    after: Count
    doubt: int = 0
    cluster: int | None = None

    def as_change(self) -> Change:
        before, after = (count / sessions for count, sessions in (self.before, self.after))
        return Change(self.kind, self.subject, before, after, self.cluster)


def compare_pages(before: Census, after: Census) -> Iterator[Comparison]:
    """Every page and step of either run. What is hidden depends on a run's size, so it is not."""
    for page in {**before.by_page, **after.by_page}:
        if HIDDEN not in page:
            then, now = ((run.by_page.get(page, 0), run.sessions) for run in (before, after))
            yield Comparison("page", page, then, now, 0 if then[0] else before.unlisted[0])
    for step in {**before.by_step, **after.by_step}:
        then, now = (
            (run.by_step.get(step, 0), run.by_page.get(step[0], 0)) for run in (before, after)
        )
        if HIDDEN not in (text := " > ".join(step)) and (now[0] or then[0] > after.unlisted[1]):
            yield Comparison("step", text, then, now, 0 if then[0] else before.unlisted[1])


def find_changes(comparisons: Sequence[Comparison], sessions: int) -> list[Change]:
    """Those that matter and survive Benjamini and Hochberg's control, the most important first."""
    tested = [one for one in comparisons if one.before[1] and one.after[1]]
    if not tested:
        return []
    had, of_before, has, of_after, doubt = np.array(
        [(*c.before, *c.after, c.doubt) for c in tested]
    ).T
    had = np.clip(np.rint(has * of_before / of_after), had, np.minimum(had + doubt, of_before))
    before, after = had / of_before, has / of_after
    of_goal = np.array([one.kind == "goal" for one in tested])
    felt = np.where(of_goal, 1, np.abs(after - before) * of_after / sessions)
    # The others count as tested, and as unchanged.
    large = np.flatnonzero(_is_large(before, after) & (felt >= LEAST_REACH))
    chances = _chances(had[large], of_before[large], has[large], of_after[large])
    chances /= _emphasis(tested)[large]
    order = np.argsort(chances, kind="stable")
    limits = FALSE_DISCOVERIES * np.arange(1, len(large) + 1) / len(tested)
    real = large[order[: np.flatnonzero(chances[order] <= limits).max(initial=-1) + 1]]
    # The arcsine makes a change of one point count for more where the share is near 0 or 1.
    size = of_after * (np.arcsin(before**0.5) - np.arcsin(after**0.5)) ** 2
    by_size = [tested[at].as_change() for at in real[np.argsort(-size[real], kind="stable")]]
    return _ranked(by_size, _trains(by_size, comparisons))


def _emphasis(tested: Sequence[Comparison]) -> Floats:
    """Weights of mean 1. Thousands of steps must not drown the one test of a goal's rate."""
    families = [
        one.kind if one.kind in ("goal", "page", "step") and one.cluster is None else "cluster"
        for one in tested
    ]
    sizes = Counter(families)
    return np.array([len(tested) / len(sizes) / sizes[family] for family in families])


def _is_large(before: Floats, after: Floats) -> Flags:
    low, high = np.minimum(before, after), np.maximum(before, after)
    by_ratio = (high > LARGE_RATIO * low) | (1 - low > LARGE_RATIO * (1 - high))
    large: Flags = by_ratio | (high - low >= LARGE_STEP)
    return large


def _chances(had: Floats, of_before: Indices, has: Indices, of_after: Indices) -> Floats:
    """Fisher's exact test: twice the smaller tail."""
    if not len(had):
        return had
    from scipy.stats import hypergeom  # a slow import

    urn = of_before + of_after, had.astype(np.int64) + has, of_after
    chances: Floats = 2 * np.minimum(hypergeom.cdf(has, *urn), hypergeom.sf(has - 1, *urn))
    return chances


def _trains(changes: Sequence[Change], comparisons: Sequence[Comparison]) -> dict[str, str]:
    """For each page that changed, one of those that moved with it: most go from one to the next."""
    rose = {str(c.subject): c.after > c.before for c in changes if c.kind == "page"}
    leaders = {page: page for page in rose}
    for step in (one for one in comparisons if one.kind == "step"):
        first, _, second = str(step.subject).partition(" > ")
        if first in rose and rose[first] == rose.get(second):
            takers, visitors = step.after if rose[first] else step.before
            if 2 * takers > visitors:
                ours, theirs = leaders[first], leaders[second]
                leaders = {page: ours if to == theirs else to for page, to in leaders.items()}
    return leaders


def _ranked(by_size: Sequence[Change], trains: dict[str, str]) -> list[Change]:
    """Overall goals, then each event's first sign, then its second: echoes bury no other news."""

    def event(change: Change) -> str:
        if change.kind in ("cluster", "unplaced", "misfits"):
            return change.kind
        page = str(change.subject).rpartition(" > ")[2]
        return trains.get(page, page)

    told: Counter[str] = Counter()
    turns = {}
    for change in sorted(by_size, key=lambda c: (not _is_overall(c), c.kind != "page")):
        told[event(change)] += 1
        turns[change] = 0 if _is_overall(change) else told[event(change)]
    return sorted(by_size, key=turns.__getitem__)


def _is_overall(change: Change) -> bool:
    return change.kind == "goal" and change.cluster is None
