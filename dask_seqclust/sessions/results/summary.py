"""A result as `summary.json`."""

from dataclasses import asdict
from typing import Any

from dask_seqclust.sessions.compare.misfits import Misfits
from dask_seqclust.sessions.describe.conversion import GoalResult, Passage
from dask_seqclust.sessions.describe.make_up import MakeUp
from dask_seqclust.sessions.describe.profiles import Profile
from dask_seqclust.sessions.describe.rules import NameRule
from dask_seqclust.sessions.results.findings import Findings, SessionCluster

VERSION = 1
LISTED_SINGLE_PAGES = 1000

Document = dict[str, Any]


def document(result: Findings) -> Document:
    screening, model = result.placement.screening, result.model
    found: Document = {
        "version": VERSION,
        "sessions": len(screening.sessions),
        "distinct": len(screening.read.distinct),
        "compared": result.compared,
        "distinct_compared": len(screening.compared.distinct),
        "set_aside": screening.set_aside,
        "method": model.method,
        "k": len(model.medoids),
        "loss": result.loss,
        "search": model.search,
        "measure": {name: value for name, value in model.measure.items() if name != "learned"},
        "outliers": result.outliers.size,
        "tied_share": result.tied_share,
    }
    if model.census:
        found["weak_structure"] = model.weakness is not None
    if quality := result.quality:
        choice = result.choice and asdict(result.choice)
        found |= {"seed": result.seed, "quality": asdict(quality), "k_choice": choice}
    else:
        found["outliers_before"] = model.outliers
        found["changes"] = [
            {
                key: value
                for key, value in change._asdict().items()
                if (key, value) != ("cluster", None)
            }
            for change in result.changes
        ]
        found["misfits"] = result.misfits and _misfits(result.misfits)
    if goals := list(map(_goal, result.goals)):
        found |= {"goal": goals[0], "goals": goals, "funnel": goals[0]["funnel"]}
    if result.states:
        found["states"] = result.states.document()
    if result.tree:
        found["tree"] = asdict(result.tree)
    if result.k_range:
        found["k_range"] = result.k_range.document()
    if result.discrepancies:
        found["discrepancy"] = {test.column: asdict(test) for test in result.discrepancies}
    if result.make_ups:
        found["by"] = {by.column: _comparison(result, by) for by in result.make_ups}
    return found | {
        "clusters": [_cluster(result, cluster) for cluster in result.clusters],
        "single_pages": screening.single_pages().head(LISTED_SINGLE_PAGES).to_dicts(),
        "reading": dict(screening.sessions.reading),
        "notes": list(result.notes),
    }


def cluster_figures(result: Findings, cluster: SessionCluster) -> Document:
    """Those that also stand in `clusters.csv`."""
    figures: Document = {"name": cluster.name, "size": cluster.size, "share": cluster.share}
    if result.quality:
        figures["silhouette"] = result.quality.cluster_silhouettes[cluster.id]
        figures["stability"] = result.quality.cluster_stabilities[cluster.id]
    else:
        figures |= {"share_before": cluster.share_before, "change": cluster.change}
        figures["moved"] = cluster.moved
    return figures | {"mean_distance": cluster.profile.mean_distance}


def _cluster(result: Findings, cluster: SessionCluster) -> Document:
    found = {
        "id": cluster.id,
        **cluster_figures(result, cluster),
        "name_rule": _rule(cluster.name_rule),
        "name_share": cluster.name_share,
        "name_share_elsewhere": cluster.name_share_elsewhere,
        "medoid": list(cluster.medoid),
        **_profile(cluster.profile),
    }
    if goals := [_passage(goal.page, goal.groups[cluster.id]) for goal in result.goals]:
        found |= {"goal": goals[0], "goals": goals}
    if result.make_ups:
        found["by"] = {
            by.column: dict(zip(by.values, by.counts[cluster.id].tolist(), strict=True))
            for by in result.make_ups
        }
    return found


def _profile(profile: Profile) -> Document:
    return {
        "length": profile.length and profile.length._asdict(),
        "seconds": profile.seconds and profile.seconds._asdict(),
        "pages": [trait._asdict() for trait in profile.pages],
        "steps": [trait._asdict() for trait in profile.steps],
        "entries": dict(profile.entries),
        "exits": dict(profile.exits),
        "journeys": [journey._asdict() for journey in profile.journeys],
        "flow": [[node._asdict() for node in step.nodes] for step in profile.flow],
    }


def _rule(rule: NameRule | None) -> Document | None:
    return None if rule is None else {"kind": rule.kind, "pages": list(rule.pages)}


def _passage(goal: str, passage: Passage) -> Document:
    steps = [step._asdict() for step in passage.steps]
    return {"page": goal, **passage.rate._asdict(), "steps": steps}


def _goal(goal: GoalResult) -> Document:
    return {
        **_passage(goal.page, goal.everyone),
        "funnel": list(goal.goal.funnel),
        "began_in_funnel": goal.set_aside("in-funnel").rate._asdict(),
        "single_page": goal.set_aside("single-page").rate._asdict(),
        "outliers": goal.set_aside("outlier").rate._asdict(),
    }


def _comparison(result: Findings, make_up: MakeUp) -> list[Document]:
    ids, goals = [*range(result.placement.k), -1], [goal.page for goal in result.goals]
    return [
        {
            "value": value,
            "sessions": sessions,
            "clusters": [
                {"id": at, **rate._asdict()} for at, rate in zip(ids, shares, strict=True)
            ],
            "goals": [{"page": p, **rate._asdict()} for p, rate in zip(goals, rates, strict=True)],
        }
        for value, sessions, shares, rates in make_up.segments
    ]


def _misfits(misfits: Misfits) -> Document:
    return {
        "size": misfits.profile.size,
        "share": misfits.share,
        "share_before": misfits.share_before,
        "name": misfits.name,
        "name_rule": _rule(misfits.rule),
        "name_share": misfits.claim and misfits.claim.share,
        "clusters": [{"id": at, "sessions": count} for at, count in misfits.clusters.items()],
        **_profile(misfits.profile),
    }
