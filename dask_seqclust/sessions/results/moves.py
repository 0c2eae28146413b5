"""Sets sessions that were assigned to a model beside the model's own run."""

from collections.abc import Iterator

from dask_seqclust.runtime import progress
from dask_seqclust.sessions.collection import Sessions
from dask_seqclust.sessions.compare.census import Census, Count, Scales, take_census
from dask_seqclust.sessions.compare.changes import Change, Comparison, compare_pages, find_changes
from dask_seqclust.sessions.compare.misfits import Misfits, describe_misfits
from dask_seqclust.sessions.describe.description import Description
from dask_seqclust.sessions.model.stored import StoredModel
from dask_seqclust.sessions.prepare.veil import HIDDEN
from dask_seqclust.sessions.read.pages.naming import page_names


@progress.stage("Looking for changes")
def measure_moves(
    model: StoredModel, found: Description, ungrouped: Sessions
) -> tuple[list[Change], Misfits | None]:
    """`ungrouped` are the sessions before the model's rules renamed any of their pages."""
    placement, scales = found.placement, Scales.of(found.placement.screening)
    before, after = model.census or _of_sizes(model), take_census(placement, (), found.goals)
    misfit = before.misfitting(placement) if model.census else placement.labelling.labels < 0
    misfits = scales.total(placement.for_every_session(misfit, 0)), after.compared
    comparisons = [
        Comparison("misfits", None, (before.misfits, before.compared), misfits),
        *_of_clusters(before, after),
        *_of_goals(before, after),
    ]
    if model.census:
        comparisons += compare_pages(before, after)
    if model.census and model.rules.get("rare_parents"):
        comparisons += _of_newcomers(model, before, Census.of_pages(ungrouped, scales))
    changes = find_changes(comparisons, after.sessions)
    rise = next((c for c in changes if c.kind == "misfits" and c.after > c.before), None)
    changes = [change for change in changes if change.kind != "misfits"]
    return changes, rise and describe_misfits(placement, misfit, rise.before)


def _of_sizes(model: StoredModel) -> Census:
    """All that a model of version 1 has."""
    *groups, everyone = (Count(n, n) for n in (*model.sizes, model.outliers, model.compared))
    return Census(everyone, (), (), (), (), (0, 0), tuple(groups), misfits=groups[-1])


def _of_clusters(before: Census, after: Census) -> Iterator[Comparison]:
    *clusters, outliers = (
        ((then, before.compared), (now, after.compared))
        for then, now in zip(before.groups, after.groups, strict=False)
    )
    for cluster, shares in enumerate(clusters):
        yield Comparison("cluster", cluster, *shares)
    # A model has seen all pages of its own sessions, so any other draw has more outliers.
    yield Comparison("unplaced", None, *outliers, doubt=before.strangers.evidence)


def _of_goals(before: Census, after: Census) -> Iterator[Comparison]:
    for goal in (goal for goal in before.goals if goal in after.goals):
        runs = (
            zip(run.goals[goal], (run.sessions, *run.groups), strict=False)
            for run in (before, after)
        )
        for at, (then, now) in enumerate(zip(*runs, strict=False), -1):
            yield Comparison("goal", goal, then, now, cluster=None if at < 0 else at)


def _of_newcomers(model: StoredModel, before: Census, after: Census) -> Iterator[Comparison]:
    """Pages that the rules count among a parent's rare ones, as they would a new error page."""
    names = page_names(after.pages, model.rules, model.pages)
    for page, ruled, holders in zip(after.pages, names, after.holders, strict=True):
        start, hidden, _ = page.partition(HIDDEN)
        old_place = hidden and before.veil.is_catch_all(start + hidden)
        if page != ruled and "/*" in ruled and not old_place:
            then, now = (Count(), before.sessions), (holders, after.sessions)
            yield Comparison("page", page, then, now, doubt=2)
