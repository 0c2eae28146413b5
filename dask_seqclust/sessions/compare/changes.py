"""Tells real changes since a model's own run from those of chance."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

import numpy as np

from dask_seqclust.sessions.compare.census import Census, Count
from dask_seqclust.sessions.occurrences import Flags
from dask_seqclust.sessions.ragged import Floats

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
    """So many of so many, before and after. Before, `doubt` more may have had the subject."""

    kind: ChangeKind
    subject: str | int | None
    before: tuple[Count, Count]
    after: tuple[Count, Count]
    doubt: float = 0
    cluster: int | None = None

    def as_change(self) -> Change:
        before, after = (some.weight / of.weight for some, of in (self.before, self.after))
        return Change(self.kind, self.subject, before, after, self.cluster)


def compare_pages(before: Census, after: Census) -> Iterator[Comparison]:
    """Every page and step of either run, but for those that stand for whatever is rare."""
    runs, none = (before, after), Count()
    pages = {p: None for run in runs for p in run.pages if not before.veil.is_catch_all(p)}
    for page in pages:
        then, now = ((run.by_page.get(page, none), run.sessions) for run in runs)
        yield Comparison("page", page, then, now, before.unlisted[0] * (then[0] is none))
    for step in {**before.by_step, **after.by_step}:
        then, now = ((run.by_step.get(step, none), run.by_page.get(step[0], none)) for run in runs)
        # One that the later run does not list may just be too rare for its list.
        listed = now[0] is not none or then[0].evidence > after.unlisted[1]
        if listed and step[0] in pages and step[1] in pages:
            doubt = before.unlisted[1] * (then[0] is none)
            yield Comparison("step", " > ".join(step), then, now, doubt)


def find_changes(comparisons: Sequence[Comparison], sessions: Count) -> list[Change]:
    """Those that matter and survive Benjamini and Hochberg's control, the most important first."""
    tested = [one for one in comparisons if min(*one.before[1], *one.after[1]) > 0]
    if not tested:
        return []
    rows = [(*c.before[0], *c.before[1], *c.after[0], *c.after[1], c.doubt) for c in tested]
    weight, had, total, of_before, new_weight, has, new_total, of_after, doubt = np.array(rows).T
    had = np.clip(has * of_before / of_after, had, had + doubt)
    before, after = (weight / total).clip(0, 1), (new_weight / new_total).clip(0, 1)
    of_goal = np.array([one.kind == "goal" for one in tested])
    felt = np.where(of_goal, 1, np.abs(after - before) * new_total / sessions.weight)
    matters = _is_large(before, after) & _is_large(had / of_before, has / of_after)
    # The others count as tested, and as unchanged.
    large = np.flatnonzero(matters & (felt >= LEAST_REACH))
    chances = _chances(*(np.rint(side[large]) for side in (had, of_before, has, of_after)))
    chances /= _emphasis(tested)[large]
    order = np.argsort(chances, kind="stable")
    limits = FALSE_DISCOVERIES * np.arange(1, len(large) + 1) / len(tested)
    real = large[order[: np.flatnonzero(chances[order] <= limits).max(initial=-1) + 1]]
    # The arcsine makes a change of one point count for more where the share is near 0 or 1.
    size = new_total * (np.arcsin(before**0.5) - np.arcsin(after**0.5)) ** 2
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


def _chances(had: Floats, of_before: Floats, has: Floats, of_after: Floats) -> Floats:
    """Fisher's exact test: twice the smaller tail."""
    if not len(had):
        return had
    from scipy.stats import hypergeom  # a slow import

    urn = of_before + of_after, np.minimum(had, of_before) + has, of_after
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
            if 2 * takers.weight > visitors.weight:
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
