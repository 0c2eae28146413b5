"""Reads another tool's clusters, written like `clusters.jsonl`."""

import msgspec

from dask_seqclust.errors import InputError
from dask_seqclust.files.sources import Source
from dask_seqclust.runtime import progress
from dask_seqclust.snippets.read.formats.cutting import MAX_RECORD_BYTES, whole_text
from dask_seqclust.snippets.read.formats.json_text import json_values
from dask_seqclust.snippets.read.formats.responses import Broken
from dask_seqclust.snippets.read.queries import Query
from dask_seqclust.snippets.results import Cluster, Clustering


class _ListedCluster(msgspec.Struct):
    members: list[str]
    label: object = ""


class _Line(msgspec.Struct):
    query: str
    clusters: list[_ListedCluster]
    error: str | None = None


class ClusterFile:
    """The lines of a file, by their query."""

    def __init__(self, file: Source) -> None:
        self.name = file.name
        self._lines: dict[str, _Line] = {}
        for value in json_values(whole_text(file, max_line=MAX_RECORD_BYTES), file.name):
            line = self._checked(value)
            if self._lines.setdefault(line.query, line) is not line:
                raise InputError(f'{file.name}: the query "{line.query}" comes twice; keep one')
        self._loosely = {_loose(name): line for name, line in self._lines.items()}

    def clustering(self, query: Query) -> Clustering:
        """Ranked as in the file. A query that the file lacks has no clusters."""
        line = self._line(query.name)
        return _clustering(line.clusters if line else [], query, self.name)

    def error(self, query: Query) -> str | None:
        line = self._line(query.name)
        return line.error if line else None

    def check_covers(self, queries: list[str]) -> None:
        missing = [name for name in queries if not self._line(name)]
        if len(missing) == len(queries):
            raise InputError(
                f'{self.name}: has none of the data set\'s queries, such as "{missing[0]}"'
            )
        if missing:
            progress.say(
                f'{self.name}: lacks {len(missing):,} of the queries, such as "{missing[0]}"; '
                "they are scored as having no clusters"
            )

    def _line(self, query: str) -> _Line | None:
        return self._lines.get(query) or self._loosely.get(_loose(query))

    def _checked(self, value: object) -> _Line:
        if isinstance(value, Broken):
            raise InputError(f"{self.name}, line {(value.line or 0) + 1}: {value.problem}")
        try:
            return msgspec.convert(value, _Line)
        except msgspec.ValidationError:
            raise InputError(
                f'{self.name}: entry {len(self._lines) + 1} is not like {{"query": "jaguar", '
                '"clusters": [{"label": "cars", "members": ["1.1", "1.4"]}]}'
            ) from None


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
