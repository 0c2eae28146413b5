"""Clusters the results of one query."""

from collections.abc import Iterable, Mapping, Sequence
from os import PathLike

import numpy as np

from dask_seqclust.errors import InputError
from dask_seqclust.snippets.methods import DEFAULT_METHOD, METHODS
from dask_seqclust.snippets.results import Cluster, Clustering, Result, Settings, strings
from dask_seqclust.snippets.similar.encoder import locate
from dask_seqclust.snippets.words.markup import plain_results
from dask_seqclust.snippets.words.tokens import CHARACTERS_READ

__all__ = ["DEFAULT_METHOD", "MAX_RESULTS", "METHODS", "check", "cluster_results"]

# Linking holds a similarity for every pair of results.
MAX_RESULTS = 10_000
# The net holds up to five nodes for every word.
MAX_CHARACTERS = 6_000_000


def cluster_snippets(
    texts: Iterable[str | None],
    query: str = "",
    method: str = DEFAULT_METHOD,
    min_size: int = 2,
    *,
    titles: Iterable[str | None] | None = None,
    urls: Iterable[str | None] | None = None,
    language: str = "auto",
    stop_words: Iterable[str] = (),
    stop_labels: Iterable[str] = (),
    synonyms: Mapping[str, str] | None = None,
    embeddings: str | PathLike[str] | None = None,
    max_clusters: int | None = None,
    granularity: str = "normal",
) -> list[Cluster]:
    """Group one query's search results by topic, and name the groups.

    Parameters
    ----------
    texts, titles, urls
        A snippet, and optionally a title and a URL, for each result. HTML is removed.
        A missing value (None or NaN) counts as empty.
    query
        What was searched for. Its words are in every result, so they are ignored.
    method
        A name in `METHODS`.
    min_size
        Smaller clusters are left out.
    language
        A name or two-letter code. By default each result's language is detected.
    stop_words, stop_labels
        More words to ignore, and phrases that may not be labels.
    synonyms
        Maps a word to the word that it counts as.
    embeddings
        A sentence encoder for the default method: its name on Hugging Face, or a folder.
    max_clusters
        Only so many of the best clusters are kept.
    granularity
        "coarser", "coarse", "normal", "fine" or "finer": the breadth of the default's topics.

    Returns
    -------
    list of Cluster
        The best first, each with `label`, `members` (positions in `texts`) and `score`.
    """
    snippets = strings("texts", texts)
    columns = _beside(snippets, "titles", titles), snippets, _beside(snippets, "urls", urls)
    settings = Settings.of(
        min_size, language, stop_words, stop_labels, synonyms, embeddings, max_clusters, granularity
    )
    results = plain_results(*columns)
    return list(cluster_results(results, query, method, settings).clusters)


def cluster_results(
    results: Sequence[Result], query: str, method: str, settings: Settings
) -> Clustering:
    check(method, settings)
    _refuse_too_much(results)
    return METHODS[method](results, query, settings)


def check(method: str, settings: Settings) -> None:
    """Refuse a method or an encoder that no query could be clustered with."""
    if method not in METHODS:
        raise InputError(f'unknown method "{method}"; choose one of {", ".join(METHODS)}')
    if settings.embeddings:
        locate(settings.embeddings)


def _refuse_too_much(results: Sequence[Result]) -> None:
    if len(results) > MAX_RESULTS:
        raise InputError(
            f"{len(results):,} results are more than the {MAX_RESULTS:,} that one query may have; "
            "keep the best-ranked ones"
        )
    lengths = [len(field) for result in results for field in (result.title, result.snippet)]
    if (read := int(np.minimum(lengths, CHARACTERS_READ).sum())) > MAX_CHARACTERS:
        raise InputError(
            f"{read:,} characters are more than the {MAX_CHARACTERS:,} that one query may have; "
            "give shorter snippets or fewer results"
        )


def _beside(snippets: list[str], name: str, values: Iterable[object] | None) -> list[str]:
    column = [""] * len(snippets) if values is None else strings(name, values)
    if len(column) != len(snippets):
        raise InputError(f"{len(column):,} {name} for {len(snippets):,} texts; give one for each")
    return column
