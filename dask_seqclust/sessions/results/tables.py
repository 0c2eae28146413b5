"""A result as tables: a row a session, and the tables of `--csv`."""

from collections.abc import Callable, Iterator
from dataclasses import asdict
from typing import Any

import numpy as np
import polars as pl

from dask_seqclust.sessions.prepare.screening import REASONS
from dask_seqclust.sessions.read.selection import known_column
from dask_seqclust.sessions.results.findings import Findings
from dask_seqclust.sessions.results.summary import cluster_figures
from dask_seqclust.sessions.wording import path_text

Records = Iterator[dict[str, Any]]
_READERS_OWN = ("duration", "events")


def assignments(result: Findings) -> pl.DataFrame:
    """A row for every session read, in their order."""
    placement, sessions = result.placement, result.placement.screening.read
    labels, labelling = placement.labels, placement.labelling
    reasons = pl.Series([*[None] * placement.k, *REASONS], dtype=pl.String)
    ids = known_column(sessions, "session")
    known = (known_column(sessions, name) for name in ("visitor", "start"))
    columns = {
        "session": np.arange(len(labels)) if ids is None else ids,
        "cluster": labels,
        "distance": placement.for_every_session(labelling.distances, np.nan),
        "reason": reasons.gather(placement.groups),
        **{column.name: column for column in known if column is not None},
        "name": pl.Series([*result.model.names, None]).gather(labels),
    }
    if labelling.probabilities is not None:
        chances = placement.for_every_session(labelling.probabilities, np.nan)
        columns["probability"] = np.where(labels < 0, np.nan, chances)
    columns["pages"] = sessions.page_lists()
    columns |= {f"reached:{goal.page}": goal.reached for goal in result.goals}
    for k, found in result.k_range.labels.items() if result.k_range else ():
        columns[f"cluster_k{k}"] = placement.for_every_session(found, -1)
    for column in [] if sessions.facts is None else sessions.facts.drop(_READERS_OWN, strict=False):
        if column.name not in ("session", "visitor", "start", "reason"):
            columns[column.name + " (input)" * (column.name in columns)] = column
    return pl.DataFrame(columns, nan_to_null=True)


def tables(result: Findings) -> dict[str, pl.DataFrame]:
    """Those that have any rows."""
    frames = {
        name: pl.DataFrame(list(rows(result)), infer_schema_length=None)
        for name, rows in TABLES.items()
    }
    frames |= result.states.tables() if result.states else {}
    return {name: frame for name, frame in frames.items() if not frame.is_empty()}


def _ids(result: Findings) -> list[int]:
    return [*range(result.placement.k), -1]


def _clusters(result: Findings) -> Records:
    for cluster in result.clusters:
        profile, goal = cluster.profile, cluster.goal._asdict() if cluster.goal else {}
        yield {
            "cluster": cluster.id,
            **cluster_figures(result, cluster),
            "median_pages": profile.length and profile.length.median,
            "median_seconds": profile.seconds and profile.seconds.median,
            **{f"goal_{name}": value for name, value in goal.items() if name != "sessions"},
            "medoid": path_text(cluster.medoid, len(cluster.medoid)),
            "name_share": cluster.name_share,
        }


def _traits(result: Findings) -> Records:
    for cluster in result.clusters:
        for kind, traits in (("page", cluster.profile.pages), ("step", cluster.profile.steps)):
            for trait in traits:
                pages = " → ".join(trait.pages)
                yield {"cluster": cluster.id, "kind": kind, **trait._asdict(), "pages": pages}


def _make_up(result: Findings) -> Records:
    for by in result.make_ups:
        for at in _ids(result):
            for value, _, shares, _ in by.segments:
                sessions, _, share, low, high = shares[at]
                row = {"column": by.column, "cluster": at, "value": value, "sessions": sessions}
                yield row | {"share_of_value": share, "low": low, "high": high}


def _goals_by(result: Findings) -> Records:
    for by in result.make_ups:
        for value, _, _, rates in by.segments:
            for goal, rate in zip(result.goals, rates, strict=True):
                yield {"column": by.column, "value": value, "goal": goal.page, **rate._asdict()}


def _funnel(result: Findings) -> Records:
    groups = ["all", *map(str, range(result.placement.k)), *REASONS]
    for goal in result.goals:
        for group, (rate, steps) in zip(groups, (goal.everyone, *goal.groups), strict=True):
            for step in steps if rate.sessions else ():
                instead = ", ".join(f"{page} ({count})" for page, count in step.instead.items())
                row = {"goal": goal.page, "cluster": group, "sessions": rate.sessions}
                yield row | step._asdict() | {"instead": instead}


def _timeline(result: Findings) -> Records:
    if timeline := result.timeline:
        for start, counts in zip(timeline.starts, timeline.counts.T.tolist(), strict=True):
            for at, count in zip(_ids(result), counts, strict=True):
                yield {"start": start, "cluster": at, "sessions": count}


def _changes(result: Findings) -> Records:
    for change in result.changes:
        yield change._asdict() | {
            "subject": None if change.subject is None else str(change.subject)
        }


def _k_range(result: Findings) -> Records:
    return map(asdict, result.k_range.rows if result.k_range else ())


def _discrepancy(result: Findings) -> Records:
    return map(asdict, result.discrepancies)


def _single_pages(result: Findings) -> Records:
    return result.placement.screening.single_pages().iter_rows(named=True)


TABLES: dict[str, Callable[[Findings], Records]] = {
    "clusters": _clusters,
    "traits": _traits,
    "make_up": _make_up,
    "goals_by": _goals_by,
    "funnel": _funnel,
    "timeline": _timeline,
    "changes": _changes,
    "k_range": _k_range,
    "discrepancy": _discrepancy,
    "single_pages": _single_pages,
}
