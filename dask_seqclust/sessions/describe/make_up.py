"""The clusters against a column of the input: each one's make-up, and each value's clusters."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl

from dask_seqclust.errors import InputError
from dask_seqclust.sessions.collection import Sessions
from dask_seqclust.sessions.describe.conversion import GoalResult
from dask_seqclust.sessions.describe.placement import Placement
from dask_seqclust.sessions.describe.rates import Rate, rates
from dask_seqclust.sessions.ragged import Floats, Indices
from dask_seqclust.sessions.read.selection import column_named, known_column

LISTED_VALUES = 8
NOT_SET, OTHER = "(not set)", "(other)"

# Both are matched in lower case, a column's name also without its punctuation.
_PERSON = "user|visitor|client|customer|person|session"
_PERSONAL_NAME = re.compile(
    rf".*({_PERSON}|member|account|login|device|distinct|anonymous|pseudo|cookie|amplitude)"
    r"(id|uuid|key|no|number)"
    rf"|({_PERSON})(name)?|[ucv]id|(c|client|remote|user)?(ip|addr)(address)?|.*email(address)?"
)
_PERSONAL_VALUE = (
    r"(^|[^\d./]|//)\d{1,3}(\.\d{1,3}){3}($|[^\d.])|[\da-f]*::[\da-f]|([\da-f]{1,4}:){7}"
    r"|[^\s@](@|%40)[\w-]+\.\w|[\da-f]{8}-[\da-f]{4}-|[\da-f]{24}"
)


class Segment(NamedTuple):
    """The sessions with one value: each cluster's share of them, and their rate for each goal."""

    value: str
    sessions: int
    clusters: tuple[Rate, ...]  # of those compared; the outliers last
    goals: tuple[Rate, ...]  # of all


@dataclass(frozen=True, eq=False)
class MakeUp:
    """Compared sessions by value: a row for each cluster, and last one for the outliers."""

    column: str
    segments: tuple[Segment, ...]
    counts: Indices
    weights: Floats

    @property
    def values(self) -> tuple[str, ...]:
        return tuple(segment.value for segment in self.segments)

    @property
    def shares(self) -> Floats:
        totals = self.weights.sum(axis=1, keepdims=True)
        shares: Floats = self.weights / (totals + (totals == 0))
        return shares

    @property
    def overall(self) -> Floats:
        shares: Floats = self.weights.sum(axis=0) / (self.weights.sum() or 1)
        return shares


def showable_values(sessions: Sessions, column: str) -> pl.Series:
    """Each session's value of `column`, as an enum of the commonest that point to no one person."""
    value = pl.col("value")
    visitors = known_column(sessions, "visitor")
    frame = pl.DataFrame(
        {
            "value": column_named(sessions, column).cast(pl.String).replace("", None),
            "visitor": np.arange(len(sessions)) if visitors is None else visitors,
        }
    )
    values = (
        frame.drop_nulls("value")
        .group_by("value")
        .agg(pl.len(), shared=pl.col("visitor").ne_missing(pl.col("visitor").first()).any())
    )
    showable = values.filter("shared", ~value.str.to_lowercase().str.contains(_PERSONAL_VALUE))
    named_so = _PERSONAL_NAME.fullmatch(re.sub(r"[\W_]", "", column.lower()))
    if named_so or (showable.is_empty() and not values.is_empty()):
        raise InputError(
            f"the column {column!r} tells visitors apart, and the report holds no ids or "
            "addresses; choose one that many share, such as a device or a campaign"
        )
    listed = showable.sort("len", "value", descending=[True, False])["value"][:LISTED_VALUES]
    names = list(dict.fromkeys([*listed, OTHER, NOT_SET]))
    shown = pl.when(value.is_in(names)).then(value).when(value.is_not_null()).then(pl.lit(OTHER))
    return frame.select(shown.fill_null(NOT_SET).cast(pl.Enum(names)).alias(column)).to_series()


def measure_make_up(
    placement: Placement, values: pl.Series, conversions: Sequence[GoalResult]
) -> MakeUp:
    assert isinstance(values.dtype, pl.Enum)
    seen, codes = np.unique(values.to_physical().to_numpy(), return_inverse=True)
    names, screening = values.dtype.categories.gather(seen), placement.screening
    compared, weights = screening.is_compared, screening.given_weights
    groups, of_compared = placement.groups[compared], codes[compared]
    part = None if weights is None else weights[compared]
    clusters = [rates(groups == at, of_compared, len(seen), part) for at in range(placement.k + 1)]
    goals = [rates(conversion.reached, codes, len(seen), weights) for conversion in conversions]
    segments = (
        Segment(name, size, tuple(row[at] for row in clusters), tuple(row[at] for row in goals))
        for at, (name, size) in enumerate(zip(names, np.bincount(codes).tolist(), strict=True))
    )
    counts, weighed = (placement.cross(codes, len(seen), weighted) for weighted in (False, True))
    return MakeUp(values.name, tuple(segments), counts, weighed)
