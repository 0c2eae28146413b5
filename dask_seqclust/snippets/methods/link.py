"""`ssnc-link`: results are linked by similarity, and the groups are named from the suffix net."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from operator import attrgetter
from urllib.parse import unquote

import numpy as np

from dask_seqclust.snippets.phrases.labels import Labeller
from dask_seqclust.snippets.phrases.telling import label_net, telling_phrases
from dask_seqclust.snippets.results import GRANULARITIES, Cluster, Clustering, Result, Settings
from dask_seqclust.snippets.similar.encoder import encode
from dask_seqclust.snippets.similar.linking import Matrix, average_link, settle
from dask_seqclust.snippets.similar.similarity import centred, describe, similarities
from dask_seqclust.snippets.words.meanings import meaning_key
from dask_seqclust.snippets.words.text import Words, clean
from dask_seqclust.snippets.words.tokens import CHARACTERS_READ

# A result's neighbours are the nearest eighth of the results, and at most ten.
NEIGHBOURS = 10
# Below it lies chance, which is all that a few unrelated results have to compare with.
LOWEST_CUT = 0.02
# Keeps topics apart when all results look alike, as they do when the language is not the one named.
LOWEST_SHARE_OF_MEAN = 0.7
# The share of their mean that word vectors and an encoder's vectors lose.
WORDS_CENTRING, ENCODER_CENTRING = 0.4, 0.75
# An encoder finds some likeness between any two results, so the cut is higher with one.
ENCODER_WEIGHT, ENCODER_CUT = 0.16, 0.185

_SCHEME = re.compile(r"^\w+://(?:www\.)?")
_NOT_LETTERS = re.compile(r"[ -@[-`{-~]+")


@dataclass(frozen=True)
class Tuning:
    """What scripts/tune_snippet_link.py chooses by cross-validation."""

    # The weight of their cosine, against 1 for that of the meanings.
    word_vectors: float = 0.13
    # The cut, as a share of the mean similarity of neighbours.
    cut: float = 0.16
    # The share of the cut that a single result must exceed to join a finished group.
    joining: float = 0.65


TUNING = Tuning()


def ssnc_link(
    results: Sequence[Result], query: str, settings: Settings, tuning: Tuning = TUNING
) -> Clustering:
    distinct, copies = _distinct(results)
    if not distinct:
        return Clustering(())
    if settings.embeddings:
        tuning = replace(tuning, cut=ENCODER_CUT)
    words = _read(distinct, query, settings)
    similarity = _compare(distinct, words, settings, tuning)
    groups = [
        (sorted(copy for at in group for copy in copies[at]), group)
        for group in _link(similarity, tuning, GRANULARITIES[settings.granularity])
    ]
    groups = [pair for pair in groups if len(pair[0]) >= settings.min_size]
    groups.sort(key=lambda pair: -len(pair[0]))

    net = label_net(words.of_first(len(distinct)))
    labeller = Labeller(net.words, settings)
    phrases = telling_phrases(net, [group for _, group in groups])
    clusters = [
        Cluster(label, tuple(members), float(len(members)))
        for (members, _), candidates in zip(groups, phrases, strict=True)
        if (label := labeller.first_free(candidates))
    ]
    return Clustering(tuple(clusters[: settings.max_clusters]), *net.size)


def _read(results: Sequence[Result], query: str, settings: Settings) -> Words:
    """The words of the results, and then those of their URLs, as results of their own."""
    urls = [Result(_url_words(result.url)) for result in results]
    return clean([*results, *urls], query, settings, meaning_key(settings.language), names=True)


def _compare(results: Sequence[Result], words: Words, settings: Settings, tuning: Tuning) -> Matrix:
    """The similarity of every pair of results."""
    meanings, vectors = describe(words)
    # English vectors would take another language's words for their English look-alikes.
    weight = tuning.word_vectors if settings.language == "english" else 0
    vectors = centred(vectors, WORDS_CENTRING) * weight**0.5
    if settings.embeddings:
        texts = [f"{result.title}. {result.snippet}"[:CHARACTERS_READ] for result in results]
        encoded = centred(encode(texts, settings.embeddings), ENCODER_CENTRING)
        vectors = np.hstack([vectors, encoded * ENCODER_WEIGHT**0.5])
    return similarities(meanings, vectors)


def _link(similarity: Matrix, tuning: Tuning, fineness: float) -> list[list[int]]:
    """Cut where this query's own similarities suggest: distinct topics make for a higher cut."""
    count = min(NEIGHBOURS, max(1, len(similarity) // 8))
    neighbours = np.partition(similarity, -count)[:, -count:].mean()
    cut = float(max(tuning.cut * neighbours, LOWEST_SHARE_OF_MEAN * similarity.mean(), LOWEST_CUT))
    cut *= fineness
    linked = settle(similarity, average_link(similarity, cut), tuning.joining * cut)
    return [np.flatnonzero(linked == group).tolist() for group in dict.fromkeys(linked.tolist())]


def _distinct(results: Sequence[Result]) -> tuple[list[Result], list[list[int]]]:
    """A result for each text, and the positions of its copies.

    Their order follows from the texts alone, so the order of the input cannot matter.
    """
    copies = defaultdict(list)
    for at, result in enumerate(results):
        if result.title or result.snippet:
            copies[result.title, result.snippet].append(at)
    texts = sorted(copies)
    distinct = [min((results[at] for at in copies[text]), key=attrgetter("url")) for text in texts]
    return distinct, [copies[text] for text in texts]


def _url_words(url: str) -> str:
    return _NOT_LETTERS.sub(" ", _SCHEME.sub("", unquote(url[:CHARACTERS_READ])))
