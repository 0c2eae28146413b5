"""Clusters the results of one query."""

import gc
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from os import PathLike, fspath

from dask_seqclust.errors import InputError
from dask_seqclust.snippets.methods import DEFAULT_METHOD, METHODS
from dask_seqclust.snippets.results import Cluster, Clustering, Result, Settings
from dask_seqclust.snippets.similar.encoder import locate
from dask_seqclust.snippets.words.languages import language_named
from dask_seqclust.snippets.words.markup import plain_text
from dask_seqclust.snippets.words.tokens import CHARACTERS_READ

__all__ = [
    "DEFAULT_METHOD",
    "MAX_RESULTS",
    "METHODS",
    "check",
    "cluster_results",
    "cluster_snippets",
]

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
    language: str = "english",
    stop_words: Iterable[str] = (),
    stop_labels: Iterable[str] = (),
    synonyms: Mapping[str, str] | None = None,
    embeddings: str | PathLike[str] | None = None,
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
        "ssnc-link", "ssnc", "stc", or another name in `METHODS`.
    min_size
        Smaller clusters are left out.
    language
        Name or two-letter code of the language, for its stemmer and stop words.
    stop_words, stop_labels
        More words to ignore, and phrases that may not be labels.
    synonyms
        Maps a word to the word that it counts as.
    embeddings
        A sentence encoder for "ssnc-link": its name on Hugging Face, or a folder.

    Returns
    -------
    list of Cluster
        The best first, each with `label`, `members` (positions in `texts`) and `score`.
    """
    snippets = _column("texts", texts)
    results = [
        Result(plain_text(snippet), plain_text(title), url.strip())
        for snippet, title, url in zip(
            snippets,
            _column("titles", titles, len(snippets)),
            _column("urls", urls, len(snippets)),
            strict=True,
        )
    ]
    settings = Settings(
        min_size,
        language,
        frozenset(_column("stop_words", stop_words)),
        frozenset(_column("stop_labels", stop_labels)),
        dict(synonyms or {}),
        fspath(embeddings) if embeddings else None,
    )
    return list(cluster_results(results, query, method, settings).clusters)


def cluster_results(
    results: Sequence[Result], query: str, method: str, settings: Settings
) -> Clustering:
    check(method, settings)
    _refuse_too_much(results)
    settings = replace(settings, language=language_named(settings.language))
    with _collector_paused():
        return METHODS[method](results, query, settings)


def check(method: str, settings: Settings) -> None:
    """Refuse a method or settings that no query could be clustered with."""
    if method not in METHODS:
        raise InputError(f'unknown method "{method}"; choose one of {", ".join(METHODS)}')
    if settings.min_size < 1:
        raise InputError(f"the least cluster size is {settings.min_size}; make it 1 or more")
    language_named(settings.language)
    if settings.embeddings:
        locate(settings.embeddings)


def _refuse_too_much(results: Sequence[Result]) -> None:
    if len(results) > MAX_RESULTS:
        raise InputError(
            f"{len(results):,} results are more than the {MAX_RESULTS:,} that one query may have; "
            "keep the best-ranked ones"
        )
    fields = (field for result in results for field in (result.title, result.snippet))
    if (read := sum(min(len(field), CHARACTERS_READ) for field in fields)) > MAX_CHARACTERS:
        raise InputError(
            f"{read:,} characters are more than the {MAX_CHARACTERS:,} that one query may have; "
            "give shorter snippets or fewer results"
        )


@contextmanager
def _collector_paused() -> Iterator[None]:
    """While a net grows it holds no garbage, and looking for some takes a third of the time."""
    was_running = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_running:
            gc.enable()


def _column(name: str, values: Iterable[object] | None, size: int | None = None) -> list[str]:
    if values is None:
        return [""] * (size or 0)
    if isinstance(values, str):
        raise InputError(f"{name} is one string; give a list of strings")
    texts = [_text(name, value) for value in values]
    if size not in (None, len(texts)):
        raise InputError(f"{len(texts):,} {name} for {size:,} texts; give one for each text")
    return texts


def _text(name: str, value: object) -> str:
    if isinstance(value, str):
        return value
    if str(value) in ("None", "nan", "<NA>"):
        return ""
    raise InputError(f"{name} holds a value of type {type(value).__name__}; give strings")
