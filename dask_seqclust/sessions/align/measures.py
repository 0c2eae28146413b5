"""A measure of distance between sessions: an entry of the table, with the user's options."""

import pkgutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cache, cached_property
from os import PathLike
from typing import TYPE_CHECKING, Any, TypeAlias

import msgspec
import numpy as np
from numpy.typing import NDArray

from dask_seqclust.errors import InputError
from dask_seqclust.sessions.align import metrics
from dask_seqclust.sessions.align.counts import Conversion, Counts, Distances, Table, in_any_order
from dask_seqclust.sessions.align.explain import Explanation, showable
from dask_seqclust.sessions.align.metrics import DEFAULT_METRIC, METRICS
from dask_seqclust.sessions.align.metrics.interface import Metric
from dask_seqclust.sessions.collection import Sessions, as_sessions
from dask_seqclust.sessions.ragged import Floats, Indices, Ragged

if TYPE_CHECKING:
    import pandas as pd
    import polars as pl

CostsLike: TypeAlias = "str | PathLike[str] | pd.DataFrame | pl.DataFrame"
LONGEST_SESSION = 1_000_000  # keeps a length exact in a float32
_FLAGS = {
    "match": "--match-score",
    "mismatch": "--mismatch-score",
    "gap": "--gap-score",
    "border": "--border",
    "costs": "--costs",
    "indel": "--indel",
    "spell_cost": "--spell-cost",
}


@dataclass(frozen=True, eq=False)
class Measure:
    """The options are `SessionKMedoids`'s. Call `learn` before comparing sessions."""

    name: str = DEFAULT_METRIC
    match: float = 2
    mismatch: float = -1
    gap: float = -1
    border: str = "paper"
    costs: Any = "constant"
    indel: float = 1
    spell_cost: float = 0.5
    fitted: Metric | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        taken = self._options()
        for option, flag in _FLAGS.items():
            given = getattr(self, option)
            if option not in taken and not (
                np.isscalar(given) and given == getattr(Measure, option)
            ):
                takers = " or ".join(name for name in METRICS if option in _options_of(name))
                raise InputError(f"{self.name} takes no {flag}, which is for --metric {takers}")
        self.metric  # noqa: B018 (an entry refuses bad options)

    @classmethod
    def from_options(cls, metric: str | None = None, **options: Any) -> "Measure":
        return cls(DEFAULT_METRIC if metric is None else metric, **options)

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Measure":
        """The reverse of `to_json`. Tie the result to the pages of the sessions to compare."""
        try:
            options = msgspec.structs.asdict(msgspec.convert(stored, _StoredMeasure))
            name, learned = options.pop("name"), options.pop("learned")
            taken = {option: options[option] for option in _options_of(name)}
            return cls(name, **options, fitted=_entry(name).restored(taken, learned))
        except msgspec.ValidationError as error:
            raise InputError(f"the measure: {error}; undo the edit, or cluster again") from None

    def to_json(self) -> dict[str, Any]:
        """The name and options, and under `learned` any costs, which can be many."""
        scores = {name: getattr(self, name) for name in ("match", "mismatch", "gap", "border")}
        options = scores | self._options() | self.metric.to_json()
        plain: dict[str, Any] = msgspec.to_builtins(options, enc_hook=float)
        return {"name": self.name, **plain}

    @cached_property
    def metric(self) -> Metric:
        return self.fitted or _entry(self.name)(**self._options())

    def _options(self) -> dict[str, Any]:
        return {option: getattr(self, option) for option in _options_of(self.name)}

    def accept(self, given: Any) -> tuple["Measure", Sessions]:
        """The sessions in what a user passed: lists of pages, or the rows of their own matrix."""
        metric, sessions = self.metric.accept(given)
        return replace(self, fitted=metric), sessions

    def learn(self, sessions: Sessions, weights: Floats | None = None) -> "Measure":
        """With its costs learned, and tied to these pages. `weights` are of distinct sessions."""
        self.check(sessions)
        weights = sessions.weights.astype(float) if weights is None else weights
        fitted = self.metric.learn(sessions, weights).tied_to(sessions.pages)
        # A table of costs is in `fitted` now, and need not go to the workers twice.
        return replace(self, costs=getattr(fitted, "costs", self.costs), fitted=fitted)

    def tied_to(self, pages: Sequence[str]) -> "Measure":
        """With the same costs, for sessions in which a page's code is its place in `pages`."""
        return replace(self, fitted=self.metric.tied_to(pages))

    def check(
        self, sessions: Sessions, among: NDArray[np.bool_] | None = None, length: int | None = None
    ) -> None:
        """Name the first row that it cannot compare with the others, or with one of `length`."""
        if not self.metric.one_length or not len(sessions):
            return
        lengths = sessions.distinct.lengths[sessions.rows]
        rows = np.arange(len(sessions)) if among is None else np.flatnonzero(among)
        usual = np.bincount(lengths[rows], minlength=1).argmax() if length is None else length
        for row in rows[lengths[rows] != usual][:1].tolist():
            known = "" if sessions.facts is None else f' ("{sessions.facts["session"][row]}")'
            raise InputError(
                f"{self.name} needs sequences of equal length, but row {row + 1}{known} has "
                f"length {lengths[row]}, not {usual}; mend it, or use --metric=om"
            )

    @property
    def conversion(self) -> Conversion:
        return self.metric.conversion

    @property
    def normalised(self) -> bool:
        return self.conversion == Conversion.SHARE

    def counts(self, a: Ragged, b: Ragged) -> Counts:
        """The count of each pair, with a row for each of `a`. If `b is a`, half is computed."""
        if (longest := max(side.lengths.max(initial=0) for side in (a, b))) > LONGEST_SESSION:
            raise InputError(
                f"a session of {longest:,} pages is over the limit of {LONGEST_SESSION:,}"
            )
        return in_any_order(self.metric.fill, a, b)

    def table(self, a: Ragged, b: Ragged) -> Table:
        return Table.of(self.counts(a, b), a.lengths, b.lengths, self.conversion)

    def distances(self, a: Ragged, b: Ragged) -> Distances:
        return self.table(a, b).distances()

    def precise(self, distances: Distances, lengths: Indices, other_lengths: Indices) -> Any:
        """These pairs' distances in double precision. The denominator gives the fraction back."""
        longer = np.maximum(np.maximum(lengths, other_lengths), 1)
        whole, wide = longer if self.normalised else self.metric.scale, distances.astype(float)
        return wide if whole is None else np.rint(wide * whole) / whole

    def explain(self, a: Sequence[object], b: Sequence[object]) -> Explanation:
        """Costs that are learned come from these two sessions."""
        pair = showable(a, b)
        return self.learn(as_sessions(pair)).metric.explain(*pair)._replace(name=self.name)


class _StoredMeasure(msgspec.Struct, forbid_unknown_fields=True):
    name: str
    match: float = Measure.match
    mismatch: float = Measure.mismatch
    gap: float = Measure.gap
    border: str = Measure.border
    costs: str = Measure.costs
    indel: float = Measure.indel
    spell_cost: float = Measure.spell_cost
    learned: Any = None


@cache
def _entry(name: str) -> type[Metric]:
    if name not in METRICS:
        raise InputError(f"unknown metric {name!r}; choose from {', '.join(METRICS)}")
    entry: type[Metric] = pkgutil.resolve_name(f"{metrics.__name__}.{METRICS[name]}")
    return entry


def _options_of(name: str) -> list[str]:
    return [option.name for option in fields(_entry(name)) if option.name in _FLAGS]
