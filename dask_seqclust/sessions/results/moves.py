"""Sets sessions that were assigned to a model beside the model's own run."""

from collections.abc import Iterator

from dask_seqclust.runtime import progress
from dask_seqclust.sessions.collection import Sessions
from dask_seqclust.sessions.compare.census import Census, goal_counts
from dask_seqclust.sessions.compare.changes import Change, Comparison, compare_pages, find_changes
from dask_seqclust.sessions.compare.misfits import Misfits, describe_misfits
from dask_seqclust.sessions.describe.description import Description
from dask_seqclust.sessions.model.stored import StoredModel
from dask_seqclust.sessions.prepare.veil import HIDDEN
from dask_seqclust.sessions.read.pages.naming import page_names


@progress.stage("Looking for changes")
def measure_moves(
    model: StoredModel, now: Description, ungrouped: Sessions
) -> tuple[list[Change], Misfits | None]:
    """`ungrouped` are the sessions before the model's rules renamed any of their pages."""
    placement, census = now.placement, model.census
    compared = placement.screening.compared
    misfit = census.misfitting(placement) if census else placement.labelling.labels < 0
    misfits = census.misfits if census else model.outliers, model.compared
    comparisons = [
        Comparison("misfits", None, misfits, (int(compared.weights[misfit].sum()), len(compared))),
        *_of_clusters(model, now),
    ]
    if census:
        comparisons += compare_pages(census, Census.of_pages(placement.sessions))
        comparisons += [*_of_goals(model, census, now), *_of_newcomers(model, census, ungrouped)]
    found = find_changes(comparisons, len(placement.sessions))
    rise = next((c for c in found if c.kind == "misfits" and c.after > c.before), None)
    changes = [change for change in found if change.kind != "misfits"]
    return changes, rise and describe_misfits(placement, misfit, rise.before)


def _of_clusters(model: StoredModel, now: Description) -> Iterator[Comparison]:
    *sizes, outliers = ((p.size, len(now.placement.screening.compared)) for p in now.profiles)
    for cluster, size in zip(model.clusters, sizes, strict=True):
        yield Comparison("cluster", cluster.id, (cluster.size, model.compared), size)
    # A model has seen all pages of its own sessions, so any other draw has more outliers.
    doubt = model.census.strangers if model.census else 0
    yield Comparison("unplaced", None, (model.outliers, model.compared), outliers, doubt)


def _of_goals(model: StoredModel, census: Census, now: Description) -> Iterator[Comparison]:
    for goal in now.goals:
        counts = goal_counts(goal, len(model.clusters))
        pairs = zip(census.goals.get(goal.page, ()), counts, strict=False)
        for at, (before, after) in enumerate(pairs, -1):
            yield Comparison("goal", goal.page, before, after, cluster=None if at < 0 else at)


def _of_newcomers(model: StoredModel, census: Census, ungrouped: Sessions) -> Iterator[Comparison]:
    """Pages that the rules count among a parent's rare ones, as they would a new error page."""
    if not model.rules.get("rare_parents"):
        return
    after = Census.of_pages(ungrouped)
    for page, ruled in zip(after.pages, page_names(after.pages, model.rules), strict=True):
        if page != ruled and ruled.endswith("/*") and HIDDEN not in page:
            now = after.by_page[page], after.sessions
            yield Comparison("page", page, (0, census.sessions), now, doubt=2)
