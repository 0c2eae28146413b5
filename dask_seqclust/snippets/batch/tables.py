"""The two tables of a batch: a row a query, and a row a result."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import astuple, dataclass, fields
from typing import TYPE_CHECKING, Any

from dask_seqclust.errors import InputError
from dask_seqclust.snippets.batch.outcomes import Finished, Outcome, result_rows
from dask_seqclust.snippets.read.queries import Query
from dask_seqclust.snippets.scores import Scores

if TYPE_CHECKING:
    import pandas as pd

_BY_QUERY = {"query": "str", "clusters": "object", "other": "object", "error": "object"}
_BY_RESULT = {"query": "str", "id": "str", "cluster": "Int32", "label": "str", "score": "float64"}
_SCORES = {score.name: "float64" for score in fields(Scores)}


def check_per(per: str) -> None:
    if per not in ("query", "result"):
        raise InputError(f'--per cannot be "{per}"; choose "query" or "result"')


@dataclass(frozen=True)
class TableShape:
    per: str
    scored: bool

    def records(self, query: Query, outcome: Outcome) -> Sequence[Sequence[Any]]:
        return result_rows(query, outcome) if self.per == "result" else [self._record(outcome)]

    def frame(self, records: Iterable[Sequence[Any]]) -> "pd.DataFrame":
        import pandas as pd

        frame = pd.DataFrame(list(records), columns=list(self._types), dtype=object)
        return frame.astype(self._types)

    def collected(self, finished: Iterable[Finished]) -> "pd.DataFrame":
        if self.per == "result":
            return self.frame(row for some in finished for row in some.results.iter_rows())
        return self.frame(self._record(one) for some in finished for one in some.outcomes)

    @property
    def _types(self) -> dict[str, str]:
        return _BY_RESULT if self.per == "result" else _BY_QUERY | (_SCORES if self.scored else {})

    def _record(self, outcome: Outcome) -> Sequence[Any]:
        line, scores = json.loads(outcome.line), astuple(outcome.scores) if self.scored else ()
        return [outcome.query, line["clusters"], line["other"], outcome.error, *scores]
