"""Compares methods, other tools' clusters and baselines on labelled queries."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from math import inf
from os import PathLike
from typing import TYPE_CHECKING

from dask_seqclust.errors import InputError
from dask_seqclust.files.sources import find_sources
from dask_seqclust.runtime import progress
from dask_seqclust.snippets.batch.flow import start_batch
from dask_seqclust.snippets.batch.outcomes import Outcome, failed, scored
from dask_seqclust.snippets.batch.parts import BatchInput
from dask_seqclust.snippets.batch.run import understood, warn_of_failures
from dask_seqclust.snippets.cluster import DEFAULT_METHOD, METHODS
from dask_seqclust.snippets.read.clusters import ClusterFile
from dask_seqclust.snippets.read.four_files import stem
from dask_seqclust.snippets.read.inputs import QuerySource, find_inputs
from dask_seqclust.snippets.read.queries import Query
from dask_seqclust.snippets.results import Settings
from dask_seqclust.snippets.scores import BASELINES
from dask_seqclust.snippets.standings import Evaluation

if TYPE_CHECKING:
    import pandas as pd


def evaluate(
    dataset: QuerySource,
    methods: str | Sequence[str] = (),
    *,
    clusters: Sequence[str] = (),
    min_size: int = 2,
    max_clusters: int | None = None,
    granularity: str = "normal",
    language: str = "auto",
    stop_words: Iterable[str] = (),
    stop_labels: Iterable[str] = (),
    synonyms: Mapping[str, str] | None = None,
    embeddings: str | PathLike[str] | None = None,
    store: str | PathLike[str] | None = None,
    query: str | None = None,
    query_column: str | None = None,
    id_column: str | None = None,
    title_column: str | None = None,
    snippet_column: str | None = None,
    url_column: str | None = None,
    gold_column: str | None = None,
    encoding: str | None = None,
) -> "pd.DataFrame":
    """Score methods on labelled queries, on the current Dask client or else on local threads.

    Parameters
    ----------
    dataset
        The folder of a four-file data set, or a file or frame with a `gold` column.
    methods
        Names of methods, or "all". With neither these nor `clusters`, the default method.
    clusters
        Files like `clusters.jsonl`, to score another tool.

    The other keywords are those of `cluster_queries`.

    Returns
    -------
    A row a method and query, as in `scores.csv`.
    """
    options = locals()
    chosen = choose_methods([methods] if isinstance(methods, str) else methods, clusters)
    reading, settings = understood(chosen, options)
    with progress.job("Evaluating methods"):
        source = find_inputs(dataset, reading)
        evaluation = compare(source, chosen, settings, store, read_cluster_files(clusters))
    warn_of_failures(evaluation.tally)
    return evaluation.scores.to_pandas()


def choose_methods(methods: Sequence[str], cluster_files: Sequence[str] = ()) -> list[str]:
    chosen = [name for given in methods for name in (METHODS if given == "all" else [given])]
    return list(dict.fromkeys(chosen)) if chosen or cluster_files else [DEFAULT_METHOD]


def read_cluster_files(files: Sequence[str]) -> dict[str, ClusterFile]:
    """Other tools' clusters, each under the name of its file."""
    others: dict[str, ClusterFile] = {}
    for file in find_sources(files) if files else []:
        name = stem(file)
        while name in others or name in METHODS or name in BASELINES:
            name += " (file)"
        others[name] = ClusterFile(file)
    return others


def compare(
    source: BatchInput,
    methods: Sequence[str],
    settings: Settings | None = None,
    store: str | PathLike[str] | None = None,
    others: Mapping[str, ClusterFile] | None = None,
) -> Evaluation:
    others, settings = others or {}, settings or Settings.of()
    # The files are scored here, against the ids and classes that come back with the text.
    batch = start_batch(source, [*methods, *BASELINES], settings, store, inf if others else 0)
    if not batch.tally.labelled:
        raise InputError(
            "no result has a gold class to be scored against; give a data set with STRel.txt, "
            "or a table with a gold column (--gold-column names it)"
        )
    outcomes = defaultdict(list)
    for some in batch.finished:
        theirs = [
            _scored(query, *other) for query in some.with_text or () for other in others.items()
        ]
        for one in [*some.outcomes, *theirs]:
            outcomes[one.method].append(one)
    for name, file in others.items():
        file.check_covers([one.query for one in outcomes[name]])
    return Evaluation(dict(outcomes), batch.tally)


def _scored(query: Query, name: str, file: ClusterFile) -> Outcome:
    if error := query.error or file.error(query):
        return failed(query, name, error)
    return scored(query, name, file.clustering(query))
