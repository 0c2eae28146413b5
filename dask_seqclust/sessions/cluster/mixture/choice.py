"""Settles on k clusters: those that tell most for their detail, as far as they can be trusted."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from dask_seqclust.sessions.cluster.mixture.annealing import anneal
from dask_seqclust.sessions.cluster.mixture.clues import Evidence
from dask_seqclust.sessions.cluster.mixture.consensus import Consensus, agreement
from dask_seqclust.sessions.cluster.mixture.counts import held_out_gain, tally
from dask_seqclust.sessions.cluster.mixture.search import GROUPS, POLISH
from dask_seqclust.sessions.ragged import Indices

SCORED_SESSIONS = 6_000
# The gain is divided by this power of the clusters' entropy, so a split must tell about as much
# for its size as those before it.
_PRICE_OF_DETAIL = 0.45
_LEAST_PRICE = 0.001  # of a cluster, as a share of the score; or one session's share
# Clusters that are hard to act on must be clear-cut, so they raise the power of the agreement:
# each beyond what a reader takes in, and the share of sessions in those that a few pages miss.
_LEAST_DOUBT, _DOUBT_A_CLUSTER, _DOUBT_IF_UNNAMED = 0.5, 0.1, 5
_EASILY_READ, _NAMING_PAGES = 8, 4
_NAMED_SHARES = 0.4, 0.6  # a name must fit half a cluster; a sharp line would make k jump
_PATIENCE = 8


class TriedK(NamedTuple):
    k: int
    gain: float
    agreement: float
    score: float


class Found(NamedTuple):
    labels: Indices
    k: int
    tried: list[TriedK]


def settle(
    evidence: Evidence, pages: int, groupings: Sequence[Indices], ks: range, seed: int
) -> Found:
    """The best of `ks`, from the groups of the planned runs. The first clues are the `pages`."""
    consensus, rng = Consensus.of(evidence, groupings, ks[-1]), np.random.default_rng(seed)
    rows = np.arange(0, evidence.shape[0], 1 + evidence.shape[0] // SCORED_SESSIONS)
    finest = [groups[rows] for groups in groupings[len(GROUPS) - 1 :: len(GROUPS)]]
    scored, best, tried = evidence[rows], TriedK(ks[0], 0, 0, 0), list[TriedK]()
    for k in ks if len(ks) > 1 else ():
        labels = anneal(scored, consensus.cut(k, rows), k, POLISH[:2], rng)
        tried.append(_judged(scored, pages, finest, labels, k))
        best = max(best, tried[-1], key=lambda one: one.score)
        if k >= best.k + _PATIENCE:
            break
    return Found(anneal(evidence, consensus.cut(best.k), best.k, POLISH, rng), best.k, tried)


def _judged(
    evidence: Evidence, pages: int, groupings: Sequence[Indices], labels: Indices, k: int
) -> TriedK:
    gain, agreed = held_out_gain(evidence, labels), agreement(groupings, labels)
    doubt = _LEAST_DOUBT + _DOUBT_A_CLUSTER * max(k - _EASILY_READ, 0)
    doubt += _DOUBT_IF_UNNAMED * _unnamed_share(evidence[:, :pages].sign(), labels, k)
    sizes = np.unique(labels, return_counts=True)[1] / len(labels)
    entropy, price = -float(sizes @ np.log(sizes)), max(_LEAST_PRICE, 1 / len(labels))
    worth = max(gain, 0) / entropy**_PRICE_OF_DETAIL * (1 - price) ** k if entropy else 0.0
    return TriedK(k, *np.round([gain, agreed, worth * agreed**doubt], 6).tolist())


def _unnamed_share(held: Evidence, labels: Indices, k: int) -> float:
    """Of sessions, in clusters where too few hold one of its few most telling pages."""
    sizes, counts = np.bincount(labels, minlength=k), tally(held, labels, k)
    excess = counts - np.outer(counts.sum(axis=1), sizes / len(labels))
    naming = np.zeros_like(excess)
    np.put_along_axis(naming, np.argsort(-excess, 0, stable=True)[:_NAMING_PAGES], 1, axis=0)
    fits = (held @ naming)[np.arange(len(labels)), labels] > 0
    shares = np.bincount(labels, fits, k) / np.maximum(sizes, 1)
    return float(np.average(np.interp(shares, _NAMED_SHARES, (1, 0)), weights=sizes))
