"""The sessions that a tree was built on: all that it takes to give any session a cluster."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import chain, groupby
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dask_seqclust.errors import InputError
from dask_seqclust.sessions.align.measures import Measure
from dask_seqclust.sessions.cluster.medoids.prototypes import Prototypes
from dask_seqclust.sessions.collection import Sessions
from dask_seqclust.sessions.ragged import Indices, Ragged

FORMAT_VERSION = 1


class Attachment(NamedTuple):
    """For each distinct session, the first and the last of the representatives nearest to it.

    Both are -1 if it has nothing in common with any. As a cluster is one stretch of
    representatives, these two tell at every cut whether the session is tied.
    """

    first: Indices
    last: Indices

    def labels(self, clusters: Indices) -> Indices:
        return np.append(clusters, -1)[self.first]

    def tied(self, clusters: Indices) -> NDArray[np.bool_]:
        return np.not_equal(clusters[self.first], clusters[self.last])


@dataclass(frozen=True)
class Representatives:
    """Sessions by their pages."""

    journeys: tuple[tuple[str, ...], ...]

    @classmethod
    def among(cls, sessions: Sessions, rows: Indices) -> "Representatives":
        return cls(tuple(tuple(sessions.journey(row)) for row in rows.tolist()))

    def nearest(self, sessions: Sessions, measure: Measure) -> tuple[Indices, Indices]:
        """The first of each distinct session's nearest, or -1; and the sessions with several.

        One that is itself a representative needs no aligning, and is never tied.
        """
        count = len(self.journeys)
        prototypes = Prototypes(self.journeys, tuple(range(count)), measure)
        _, places = Ragged.joined([prototypes.coded_like(sessions), sessions.distinct]).distinct()
        equal = np.full(len(places), -1)
        equal[places[:count]] = np.arange(count)
        nearest = equal[places[count:]]
        new = np.flatnonzero(nearest < 0)
        found = prototypes.assign(only_distinct(sessions, new))
        nearest[new] = found.labels
        return nearest, new[found.tied]

    def attach(self, sessions: Sessions, measure: Measure) -> Attachment:
        first, tied = self.nearest(sessions, measure)
        backwards, last = Representatives(self.journeys[::-1]), first.copy()
        from_the_end, _ = backwards.nearest(only_distinct(sessions, tied), measure)
        last[tied] = len(self.journeys) - 1 - from_the_end
        return Attachment(first, last)

    def to_json(self, clusters: Indices) -> dict[str, Any]:
        """Each stretch is a cluster and a text such as `0*3 2,1`: pages by number, and repeats."""
        pages = sorted(set(chain.from_iterable(self.journeys)))
        number = {page: str(at) for at, page in enumerate(pages)}

        def written(journey: tuple[str, ...]) -> str:
            runs = ((number[page], len(list(repeats))) for page, repeats in groupby(journey))
            return " ".join(f"{page}*{times}" if times > 1 else page for page, times in runs)

        stretches = groupby(zip(clusters.tolist(), self.journeys, strict=True), lambda one: one[0])
        return {
            "version": FORMAT_VERSION,
            "pages": pages,
            "representatives": [
                {"cluster": cluster, "sessions": ",".join(written(one) for _, one in members)}
                for cluster, members in stretches
            ],
        }

    @classmethod
    def from_json(cls, stored: Mapping[str, Any], k: int) -> "tuple[Representatives, Indices]":
        """The representatives, and the cluster of each."""
        if stored.get("version") != FORMAT_VERSION:
            raise InputError(
                f"the model's representatives are of version {stored.get('version')!r}, and this "
                f"release reads version {FORMAT_VERSION}; upgrade dask-seqclust, or cluster again"
            )

        def read(text: str) -> tuple[str, ...]:
            runs = (run.partition("*") for run in text.split())
            pages = ([stored["pages"][int(page)]] * int(times or 1) for page, _, times in runs)
            return tuple(chain.from_iterable(pages))

        try:
            members = [
                (read(text), range(k).index(stretch["cluster"]))
                for stretch in stored["representatives"]
                for text in stretch["sessions"].split(",")
            ]
            journeys, clusters = zip(*members, strict=True)
        except (AttributeError, LookupError, TypeError, ValueError) as error:
            raise InputError(
                f"the model's representatives are damaged ({error!r}); cluster again"
            ) from None
        return cls(journeys), np.array(clusters)


def only_distinct(sessions: Sessions, rows: Indices) -> Sessions:
    """The distinct sessions at `rows`, once each and in that order."""
    kept = np.sort(rows)
    distinct, order = sessions.distinct.take(kept), np.searchsorted(kept, rows)
    return replace(sessions, distinct=distinct, rows=order, facts=None, row_index=None)
