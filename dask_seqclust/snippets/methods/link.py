"""`ssnc-link`: results are linked by similarity, and the groups are named by shared phrases."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dask_seqclust.snippets.phrases.labels import Labeller
from dask_seqclust.snippets.phrases.telling import PhraseFinder
from dask_seqclust.snippets.results import GRANULARITIES, Cluster, Clustering, Result, Settings
from dask_seqclust.snippets.similar.encoder import encode
from dask_seqclust.snippets.similar.linking import Matrix, average_link, settle
from dask_seqclust.snippets.similar.similarity import Blend, centred, similarities
from dask_seqclust.snippets.similar.weights import WordWeights, weigh
from dask_seqclust.snippets.words.meanings import meaning_key
from dask_seqclust.snippets.words.numbering import ABSENT, Numbers
from dask_seqclust.snippets.words.text import Words, clean
from dask_seqclust.snippets.words.tokens import CHARACTERS_READ

IN_ENGLISH = Blend(vectors=0.2, centring=0.4, grams=0, levelling=0, idf=0.5)
IN_ANY_LANGUAGE = Blend(vectors=0.25, centring=1, grams=0.45, levelling=0.65, idf=0.7)
# A result's neighbours are the nearest eighth of the results, and at most ten.
NEIGHBOURS = 10
# Of more results a sample is linked, and the others then join its groups or begin new ones.
MOST_LINKED = 400
# Below it lies chance, which is all that a few unrelated results have to compare with.
LOWEST_CUT = 0.02
# Keeps topics apart when all results look alike.
LOWEST_SHARE_OF_MEAN = 0.7
# An encoder finds some likeness between any two results, so the cut is higher with one.
ENCODER_WEIGHT, ENCODER_CENTRING, ENCODER_FINENESS = 0.16, 0.75, 1.15


@dataclass(frozen=True)
class Tuning:
    """What scripts/tune_snippet_link.py chooses by cross-validation."""

    english: Blend = IN_ENGLISH
    others: Blend = IN_ANY_LANGUAGE
    # The cut, as a share of the mean similarity of neighbours.
    cut: float = 0.19
    # The share of the cut that a single result must exceed to join a finished group.
    joining: float = 0.48


TUNING = Tuning()


def ssnc_link(
    results: Sequence[Result], query: str, settings: Settings, tuning: Tuning = TUNING
) -> Clustering:
    distinct, copies = _distinct(results)
    if not distinct:
        return Clustering(())
    words = clean(distinct, query, settings, meaning_key, whole=True)
    weighed = weigh(words, distinct)
    groups = _group(distinct, words, weighed, settings, tuning)

    members: dict[int, list[int]] = defaultdict(list)
    for group, positions in zip(groups.tolist(), copies, strict=True):
        members[group] += positions
    large = [group for group in members if len(members[group]) >= settings.min_size]
    labeller = Labeller(words, settings)
    phrases = PhraseFinder(words, weighed.naming, groups)
    clusters = [
        Cluster(label, tuple(sorted(members[group])), float(len(members[group])))
        for group in sorted(large, key=lambda group: -len(members[group]))
        if (label := labeller.first_free(phrases.best_first(group)))
    ]
    return Clustering(tuple(clusters[: settings.max_clusters]), *phrases.size)


def _group(
    results: Sequence[Result],
    words: Words,
    weighed: WordWeights,
    settings: Settings,
    tuning: Tuning,
) -> Numbers:
    blend = tuning.english if weighed.in_english else tuning.others
    similarity = similarities(words, weighed, blend)
    fineness = GRANULARITIES[settings.granularity]
    if settings.embeddings:
        similarity += _encoders_similarity(results, settings.embeddings)
        fineness *= ENCODER_FINENESS
    return _link(similarity, tuning, fineness)


def _encoders_similarity(results: Sequence[Result], model: str) -> Matrix:
    texts = [f"{result.title}. {result.snippet}"[:CHARACTERS_READ] for result in results]
    vectors = centred(encode(texts, model), ENCODER_CENTRING, ENCODER_WEIGHT)
    similarity: Matrix = vectors @ vectors.T
    np.fill_diagonal(similarity, 0)
    return similarity


def _link(similarity: Matrix, tuning: Tuning, fineness: float) -> Numbers:
    """Cut where this query's own similarities suggest: distinct topics make for a higher cut."""
    count = min(NEIGHBOURS, max(1, len(similarity) // 8))
    step = -(-len(similarity) // MOST_LINKED)
    sample = similarity[::step]
    neighbours = np.partition(sample, -count)[:, -count:].mean()
    lowest = max(LOWEST_SHARE_OF_MEAN * sample.mean(), LOWEST_CUT)
    cut = fineness * float(max(tuning.cut * neighbours, lowest))
    groups = np.full(len(similarity), ABSENT)
    groups[::step] = average_link(sample[:, ::step], cut)
    return settle(similarity, groups, tuning.joining * cut)


def _distinct(results: Sequence[Result]) -> tuple[list[Result], list[list[int]]]:
    """A result for each text, and the positions of its copies.

    Their order follows from the texts alone, so the order of the input cannot matter.
    """
    snippets, titles, urls = zip(*results, strict=True) if results else ((), (), ())
    rows = sorted(zip(titles, snippets, urls, range(len(results)), strict=True))
    copies: dict[tuple[str, str], list[int]] = {}
    for title, snippet, _, at in rows:
        copies.setdefault((title, snippet), []).append(at)
    copies.pop(("", ""), None)
    return [results[same[0]] for same in copies.values()], list(copies.values())
