"""A result in short: as `summary.json`, as tables, and as text for the terminal."""

from dataclasses import asdict
from typing import Any

import polars as pl

from dask_seqclust.sessions.read.account import describe_reading
from dask_seqclust.sessions.results.findings import Findings, SessionCluster
from dask_seqclust.sessions.wording import counted, path_text, percent, points, shorten

VERSION = 1
LISTED_SINGLE_PAGES = 1000


def headline(result: Findings) -> str:
    sessions, clusters = counted(result.compared, "session"), counted(result.placement.k, "cluster")
    return f"{sessions} {'assigned to' if result.was_assigned else 'in'} {clusters}"


def overview(result: Findings) -> list[list[str]]:
    """The clusters as rows of text, under a row of column names."""
    shown = [*result.clusters, *[result.outliers] * bool(result.outliers.size)]
    columns = {
        "cluster": [str(cluster.id) for cluster in shown],
        "sessions": [f"{cluster.size:,}" for cluster in shown],
        "share": [percent(cluster.share) for cluster in shown],
    }
    if result.was_assigned:
        columns["before"] = [percent(cluster.share_before) for cluster in shown]
        columns["change"] = [points(cluster.change) for cluster in shown]
    if result.goal:
        columns["goal"] = [percent(cluster.goal.rate) for cluster in shown if cluster.goal]
    columns["name"] = [shorten(cluster.name, 120) for cluster in shown]
    return [list(columns), *map(list, zip(*columns.values(), strict=True))]


def terminal_text(result: Findings) -> str:
    screening, quality = result.placement.screening, result.quality
    rows = overview(result)
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = [shorten(line, 400) for line in describe_reading(screening.sessions.reading)]
    if aside := screening.describe_set_aside():
        lines.append(f"Set aside: {aside}.")
    search = "" if result.was_assigned else f"{result.model.search} search, "
    lines += [
        f"{headline(result)} ({len(screening.compared.distinct):,} distinct): {search}"
        f"loss {result.loss:,.2f}, {percent(result.tied_share)} tied.",
        "",
        *("  ".join([*map(str.rjust, row[:-1], widths), row[-1]]) for row in rows),
        "",
    ]
    if not (single := screening.single_pages()).is_empty():
        pages = (f"{shorten(page, 40)} {count:,}" for page, count in single.head(5).iter_rows())
        lines.append(f"Single-page sessions: {', '.join(pages)}{', …' * (len(single) > 5)}")
    if goal := result.goal:
        lines.append(f"Goal {shorten(goal.page)}: {percent(goal.overall.rate)} of all sessions.")
    if result.choice:
        lines.append(result.choice.reason)
    if quality and quality.weak_structure:
        lines.append(f"Weak structure. {quality.reason}")
    elif quality:
        lines.append(quality.reason)
    return "\n".join(lines).strip()


def document(result: Findings) -> dict[str, Any]:
    screening, model = result.placement.screening, result.model
    found = {
        "version": VERSION,
        "sessions": len(screening.sessions),
        "distinct": len(screening.sessions.distinct),
        "compared": result.compared,
        "distinct_compared": len(screening.compared.distinct),
        "set_aside": screening.set_aside,
        "k": len(model.medoids),
        "loss": result.loss,
        "search": model.search,
        "measure": dict(model.measure),
        "outliers": result.outliers.size,
        "tied_share": result.tied_share,
    }
    if quality := result.quality:
        found |= {"seed": result.seed, "weak_structure": quality.weak_structure}
        found |= {"quality": asdict(quality), "k_choice": result.choice and asdict(result.choice)}
    else:
        found["outliers_before"] = model.outliers
    if result.goal:
        found["goal"] = {"page": result.goal.page, **result.goal.overall._asdict()}
    return found | {
        "clusters": [_cluster_document(result, cluster) for cluster in result.clusters],
        "single_pages": screening.single_pages().head(LISTED_SINGLE_PAGES).to_dicts(),
        "reading": dict(screening.sessions.reading),
    }


def tables(result: Findings) -> dict[str, pl.DataFrame]:
    """Those that have any rows."""
    ids = [*range(result.placement.k), -1]
    rows: dict[str, list[dict[str, Any]]] = {
        "clusters": [_cluster_row(result, cluster) for cluster in result.clusters],
        "traits": [
            {"cluster": cluster.id, "kind": kind, **trait._asdict(), "pages": " → ".join(trait[0])}
            for cluster in result.clusters
            for kind, traits in (("page", cluster.profile.pages), ("step", cluster.profile.steps))
            for trait in traits
        ],
        "make_up": [
            {"column": make_up.column, "cluster": at, "value": value, "sessions": count}
            for make_up in result.make_ups
            for at, counts in zip(ids, make_up.counts.tolist(), strict=True)
            for value, count in zip(make_up.values, counts, strict=True)
        ],
    }
    if timeline := result.timeline:
        rows["timeline"] = [
            {"start": start, "cluster": at, "sessions": count}
            for start, counts in zip(timeline.starts, timeline.counts.T.tolist(), strict=True)
            for at, count in zip(ids, counts, strict=True)
        ]
    frames = {name: pl.DataFrame(table, infer_schema_length=None) for name, table in rows.items()}
    frames["single_pages"] = result.placement.screening.single_pages()
    return {name: frame for name, frame in frames.items() if not frame.is_empty()}


def _figures(result: Findings, cluster: SessionCluster) -> dict[str, Any]:
    figures = {"name": cluster.name, "size": cluster.size, "share": cluster.share}
    if result.quality:
        figures["silhouette"] = result.quality.cluster_silhouettes[cluster.id]
        figures["stability"] = result.quality.cluster_stabilities[cluster.id]
    else:
        figures |= {"share_before": cluster.share_before, "change": cluster.change}
        figures["moved"] = cluster.moved
    return figures | {"mean_distance": cluster.profile.mean_distance}


def _cluster_row(result: Findings, cluster: SessionCluster) -> dict[str, Any]:
    profile, goal = cluster.profile, cluster.goal._asdict() if cluster.goal else {}
    return {
        "cluster": cluster.id,
        **_figures(result, cluster),
        "median_pages": profile.length and profile.length.median,
        "median_seconds": profile.seconds and profile.seconds.median,
        **{f"goal_{name}": value for name, value in goal.items() if name != "sessions"},
        "medoid": path_text(cluster.medoid, len(cluster.medoid)),
    }


def _cluster_document(result: Findings, cluster: SessionCluster) -> dict[str, Any]:
    profile = cluster.profile
    found = {
        "id": cluster.id,
        **_figures(result, cluster),
        "medoid": list(cluster.medoid),
        "length": profile.length and profile.length._asdict(),
        "seconds": profile.seconds and profile.seconds._asdict(),
        "pages": [trait._asdict() for trait in profile.pages],
        "steps": [trait._asdict() for trait in profile.steps],
        "entries": dict(profile.entries),
        "exits": dict(profile.exits),
    }
    if cluster.goal:
        found["goal"] = cluster.goal._asdict()
    if result.make_ups:
        found["by"] = {
            by.column: dict(zip(by.values, by.counts[cluster.id].tolist(), strict=True))
            for by in result.make_ups
        }
    return found
