"""Puts sessions into the clusters of a model."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from dask.delayed import Delayed

from dask_seqclust.runtime.tasks import TaskGroup
from dask_seqclust.sessions.align.measures import Measure
from dask_seqclust.sessions.cluster.labelling import Labelling
from dask_seqclust.sessions.cluster.medoids.prototypes import Prototypes
from dask_seqclust.sessions.collection import Sessions
from dask_seqclust.sessions.describe.placement import Placement
from dask_seqclust.sessions.methods import method_named
from dask_seqclust.sessions.model.stored import StoredModel, Within
from dask_seqclust.sessions.prepare.screening import Screening, screen
from dask_seqclust.sessions.prepare.veil import Veil, needs_veil
from dask_seqclust.sessions.ragged import Indices
from dask_seqclust.sessions.read.pages.naming import apply_rules
from dask_seqclust.sessions.read.selection import Selection, selections_of


def prototypes_of(model: StoredModel) -> Prototypes:
    return Prototypes(model.medoids, model.tie_order, Measure.from_json(model.measure))


def medoid_distances(prototypes: Prototypes) -> Delayed:
    """A task for the distances between the clusters' medoids."""
    return TaskGroup("compare-medoids").call(Prototypes.apart, prototypes)


def under_rules(
    sessions: Sessions, rules: dict[str, object], known: Sequence[str] = ()
) -> Sessions:
    if sessions.rules == rules or not rules:
        return sessions
    return replace(apply_rules(sessions, rules, known), rules=rules)


def veil_for(model: StoredModel, sessions: Sessions) -> Veil | None:
    """What the model may show may show here too, and what several of the new visitors had."""
    known = model.pages if model.census else [page for pages in model.medoids for page in pages]
    return Veil.learn(sessions, known) if model.veiled or needs_veil(sessions) else None


def scope(sessions: Sessions, where: Sequence[str], within: Within | None) -> list[Selection]:
    """Which sessions belong to the cluster of an earlier model, and which meet each condition."""
    if within is None:
        return selections_of(sessions, where)
    outer, why = within.model, f"cluster {within.cluster}, “{within.model.names[within.cluster]}”"
    members = Selection(labels_under(outer, sessions) == within.cluster, why)
    return [*scope(sessions, outer.where, outer.within), members, *selections_of(sessions, where)]


def labels_under(model: StoredModel, sessions: Sessions) -> Indices:
    ruled = under_rules(sessions, model.rules, model.pages)
    screening = screen(ruled, model.keep_single_page, model.goals, veil_for(model, ruled))
    return place(model, screening).labels


def place(model: StoredModel, screening: Screening) -> Placement:
    method, named, compared = method_named(model.method), screening.read, screening.compared
    prototypes = prototypes_of(model)
    if model.compares_veiled:
        named = model.veil.over(named)
    journeys = compared if named.pages == compared.pages else screening.journeys(named)
    found = method.assign(prototypes, model.learned, journeys)
    labelling = relabelled(found, journeys, compared)
    if model.census and not method.literal:
        # A new journey that passes one old page is not of the cluster that favours that page.
        strange = model.census.mostly_rare(compared)
        labelling = labelling._replace(labels=np.where(strange, -1, labelling.labels))
    return Placement(screening, len(model.clusters), labelling)


def relabelled(labelling: Labelling, labelled: Sessions, renamed: Sessions) -> Labelling:
    """The same sessions' labels, for those that are distinct under other names of their pages."""
    if labelled is renamed:
        return labelling
    rows = labelled.rows[renamed.firsts]
    return Labelling._make(None if values is None else values[rows] for values in labelling)
