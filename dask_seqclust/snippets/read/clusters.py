"""Reads another tool's clusters, written like `clusters.jsonl`."""

import msgspec

from dask_seqclust.errors import InputError
from dask_seqclust.files.sources import Source
from dask_seqclust.runtime import progress
from dask_seqclust.snippets.read.queries import Queries, Query
from dask_seqclust.snippets.read.responses import json_values
from dask_seqclust.snippets.results import Cluster, Clustering


class _ListedCluster(msgspec.Struct):
    members: list[str]
    label: object = ""


class _Line(msgspec.Struct):
    query: str
    clusters: list[_ListedCluster]


def read_clusters(file: Source, queries: Queries) -> list[tuple[Query, Clustering]]:
    """Every query with its clusters, ranked as in the file. One that the file lacks has none."""
    lines: dict[str, _Line] = {}
    for value in json_values(file):
        try:
            line = msgspec.convert(value, _Line)
        except msgspec.ValidationError:
            raise InputError(
                f'{file.name}: entry {len(lines) + 1} is not like {{"query": "jaguar", '
                '"clusters": [{"label": "cars", "members": ["1.1", "1.4"]}]}'
            ) from None
        if lines.setdefault(line.query, line) is not line:
            raise InputError(f'{file.name}: the query "{line.query}" comes twice; keep one')
    loosely = {_loose(name): line for name, line in lines.items()}
    matches = [(one, lines.get(one.name) or loosely.get(_loose(one.name))) for one in queries]
    missing = [query.name for query, line in matches if line is None]
    if len(missing) == len(queries):
        raise InputError(
            f'{file.name}: has none of the data set\'s queries, such as "{missing[0]}"'
        )
    if missing:
        progress.say(
            f'{file.name}: lacks {len(missing):,} of the queries, such as "{missing[0]}"; '
            "they are scored as having no clusters"
        )
    return [
        (query, _clustering(line.clusters if line else [], query, file.name))
        for query, line in matches
    ]


def _loose(query: str) -> str:
    return " ".join(query.replace("_", " ").casefold().split())


def _clustering(clusters: list[_ListedCluster], query: Query, where: str) -> Clustering:
    position = {name: at for at, name in enumerate(query.ids)}
    try:
        found = [(one.label, sorted({position[name] for name in one.members})) for one in clusters]
    except KeyError as unknown:
        raise InputError(
            f'{where}: query "{query.name}" has no result with the id "{unknown.args[0]}"; '
            "members must be the data set's result ids"
        ) from None
    return Clustering(tuple(Cluster(str(label), tuple(members), 0) for label, members in found))
