"""Lays spells out on the periods of a study, to give each person a state for each."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl
from numpy.typing import NDArray

from dask_seqclust.errors import InputError
from dask_seqclust.files.columns import listed
from dask_seqclust.sessions.collection import MISSING_STATE
from dask_seqclust.sessions.read.batches import SessionBatch
from dask_seqclust.sessions.read.fields.periods import place_of, series_of
from dask_seqclust.sessions.read.options import MAX_SESSION_PAGES

_Places = NDArray[np.int64]
_OVERLAP = "Where spells overlap, the later one counts. A spell includes its last period."


@dataclass(frozen=True)
class SpellRows:
    """`spells` has `session`, `state`, and `period` or some of `begin`, `end` and `length`."""

    source: str
    spells: pl.DataFrame
    people: pl.DataFrame

    def __sizeof__(self) -> int:
        return int(self.spells.estimated_size() + self.people.estimated_size())


def fill_periods(parts: Sequence[SpellRows]) -> SessionBatch:
    source, spells = parts[0].source, pl.concat(part.spells for part in parts).drop_nulls("state")
    if spells.is_empty():
        raise InputError(f"{source}: no row has a state; see --page-column")
    people = pl.concat([part.people for part in parts], how="diagonal")
    people = people.group_by("session", maintain_order=True).first(ignore_nulls=True)
    people = people.filter(pl.col("session").is_in(spells["session"].unique().implode()))
    labels, begin, end = (
        _observed(spells, source) if "period" in spells else _spanned(spells, source)
    )
    states = [MISSING_STATE, *(set(spells["state"].unique()) - {MISSING_STATE})]
    person, state = _codes(spells["session"], people["session"]), _codes(spells["state"], states)

    by_begin = np.argsort(begin, kind="stable")
    lengths = (end - begin + 1)[by_begin]
    spell = np.repeat(by_begin, lengths)
    period = begin[spell] + np.arange(len(spell)) - np.repeat(lengths.cumsum() - lengths, lengths)
    grid = np.zeros((len(people), len(labels)), np.int32)
    grid[person[spell], period] = state[spell]
    covered = np.flatnonzero(grid[person[spell], period] != state[spell])
    if len(covered) and "period" in spells:
        row = spells.row(spell[covered[0]], named=True)
        raise InputError(
            f'{source}: "{row["session"]}" has two states in the period "{row["period"]}"; '
            "keep one, or see --session-column and --time-column"
        )
    seen = np.zeros(len(people), np.int64)
    np.maximum.at(seen, person, end + 1)
    pages = pl.Series(states).gather(grid[np.arange(len(labels)) < seen[:, None]])
    batch = SessionBatch.of(pages, pl.Series(seen), people)
    return replace(batch, periods=tuple(labels), notes=(_OVERLAP,) if len(covered) else ())


def _codes(values: pl.Series, among: Sequence[str] | pl.Series) -> _Places:
    return values.cast(pl.Enum(among)).to_physical().to_numpy().astype(np.int64)


def _observed(spells: pl.DataFrame, source: str) -> tuple[list[str], _Places, _Places]:
    """The periods that anyone has, and the few that nobody has between evenly numbered ones."""
    labels = spells["period"].unique(maintain_order=True)
    numbers = labels.cast(pl.Int64, strict=False)
    if numbers.has_nulls():
        if len(kinds := {series_of(label): label for label in labels}) > 1:
            raise InputError(f"{source}: spell the periods {listed([*kinds.values()])} alike")
        ordered, given = sorted(labels, key=place_of), spells["period"]
    else:
        known = numbers.unique().sort().to_numpy()
        every = np.arange(known[0], known[-1] + 1, np.gcd.reduce(np.diff(known)) or 1)
        ordered = [str(number) for number in (every if len(every) <= 1.5 * len(known) else known)]
        given = spells["period"].cast(pl.Int64).cast(pl.String)
    places = _codes(given, ordered)
    return ordered, places, places


def _spanned(spells: pl.DataFrame, source: str) -> tuple[list[str], _Places, _Places]:
    """Every number, month or day from the first spell's beginning to the last one's end."""
    if "begin" not in spells:
        length = pl.col("length").cast(pl.Int64)
        spells = spells.with_columns(begin=length.cum_sum().over("session") - length + 1)
    begins = spells["begin"].cast(pl.String)
    dated, monthly = begins.str.contains(".-").any(), begins.str.contains("^....-..(-01)?$").all()
    unit = "int64" if not dated else "datetime64[M]" if monthly else "datetime64[D]"

    def counted(bounds: pl.Series) -> _Places:
        return bounds.to_numpy().astype(unit).astype(np.int64)

    try:
        begin = counted(begins)
        lasting = spells["length"].cast(pl.Int64).to_numpy() if "length" in spells else None
        end = counted(spells["end"]) if lasting is None else begin + lasting - 1
    except (ValueError, pl.exceptions.InvalidOperationError):
        raise InputError(f"{source}: give all spells in numbers, or all in valid dates") from None
    if len(backwards := np.flatnonzero(end < begin)):
        person = spells["session"][int(backwards[0])]
        raise InputError(f'{source}: a spell of "{person}" ends before it begins; mend it')
    first, count = begin.min(), end.max() - begin.min() + 1
    if count > MAX_SESSION_PAGES:
        raise InputError(
            f"{source}: the spells span {count:,} periods, over the limit of "
            f"{MAX_SESSION_PAGES:,}; count in longer periods"
        )
    labels = np.arange(first, first + count).astype(unit).astype(str).tolist()
    return labels, begin - first, end - first
