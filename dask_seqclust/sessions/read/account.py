"""Accounts for every line that was read, and puts the account into words."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import polars as pl

from dask_seqclust.errors import InputError
from dask_seqclust.files.tables import LINE
from dask_seqclust.sessions.wording import counted

NO_REQUEST, UNREADABLE = "no request", "unreadable"
MOST_UNREADABLE = 0.05
_NAMED_LINES = 5
_OF_STUDIES = {"no page": "no state", "no session": "no id"}
_REMEDIES = {
    "bot": "--keep-bots keeps them",
    "asset": "--keep-assets keeps them",
    "status": "see --statuses",
    "method": "see --methods",
    "other event": "see --events",
    "outside the period": "see --since and --until",
    "no page": "see --page-column",
    "no visitor": "see --visitor-column",
}


@dataclass
class Ledger:
    """What became of one chunk's rows."""

    source: str
    offset: int
    physical_lines: int
    read: int
    filled: frozenset[str]  # the columns that have a value
    dropped: Counter[str] = field(default_factory=Counter)
    unreadable: list[tuple[int, str]] = field(default_factory=list)  # line in the chunk, cause

    def drop(self, rows: pl.DataFrame, reason: str, unwanted: pl.Expr) -> pl.DataFrame:
        mask = rows.select(unwanted.fill_null(False)).to_series()
        kept = rows.filter(~mask) if mask.any() else rows
        self.dropped[reason] += len(rows) - len(kept)
        return kept

    def reject(self, rows: pl.DataFrame, cause: str, unreadable: pl.Expr) -> pl.DataFrame:
        first = rows.select(pl.col(LINE).filter(unreadable).head(_NAMED_LINES)).to_series()
        self.unreadable += [(line, cause) for line in first]
        return self.drop(rows, UNREADABLE, unreadable)


def settle(ledgers: Sequence[Ledger], remedy: str) -> dict[str, Any]:
    """The account of all chunks, or an error if too little could be read."""
    dropped: Counter[str] = Counter()
    named: list[dict[str, Any]] = []
    lines_before: Counter[str] = Counter()
    for ledger in ledgers:
        dropped += ledger.dropped
        for line, cause in sorted(ledger.unreadable):
            number = lines_before[ledger.source] + line + 1
            named.append({"file": ledger.source, "line": number, "cause": cause})
        lines_before[ledger.source] += ledger.physical_lines
    read = sum(ledger.read for ledger in ledgers)
    requests, kept = read - dropped[NO_REQUEST], read - dropped.total()
    if dropped[UNREADABLE] > MOST_UNREADABLE * requests:
        first = named[0]
        hint = "see --time-column and --date-order" if "time" in first["cause"] else remedy
        raise InputError(
            f"{_place(first)}; {dropped[UNREADABLE]:,} of {requests:,} records cannot be read, "
            f"which is over {MOST_UNREADABLE:.0%}; {hint}"
        )
    if not kept:
        reasons = [reason for reason, _ in dropped.most_common() if reason in _REMEDIES]
        raise InputError(
            f"{ledgers[0].source}: nothing is left of {counted(read, 'line')} "
            f"({_reasons(dropped)}); "
            + (_REMEDIES[reasons[0]] if reasons else "check that it is the right file")
        )
    used = {ledger.source for ledger in ledgers if ledger.read > ledger.dropped[NO_REQUEST]}
    return {
        "filled": frozenset[str]().union(*(ledger.filled for ledger in ledgers)),
        "files_without_requests": [name for name in lines_before if name not in used][
            :_NAMED_LINES
        ],
        "lines": read,
        "kept": kept,
        "dropped": dict(dropped.most_common()),
        "unreadable": named[:_NAMED_LINES],
    }


def describe_reading(reading: Mapping[str, Any]) -> list[str]:
    """Sentences on what was found, kept, dropped and grouped."""
    if not reading:
        return []
    files, dropped = reading["files"], reading["dropped"]
    lines = [f"Format: {reading['format']}" + (f", in {files:,} files." if files > 1 else ".")]
    if reading["columns"]:
        roles = (
            role if name == role else f"{role} = {name}"
            for role, name in reading["columns"].items()
        )
        lines.append(f"Columns: {', '.join(roles)}.")
    wording = {} if reading.get("served", True) else {NO_REQUEST: "header or blank"}
    wording |= _OF_STUDIES if reading.get("unit") == "sequence" else {}
    dropped = {wording.get(reason, reason): count for reason, count in dropped.items()}
    lines.append(
        f"{counted(reading['lines'], 'line')} read = {reading['kept']:,} kept + "
        f"{sum(dropped.values()):,} dropped" + (f" ({_reasons(dropped)})." if dropped else ".")
    )
    lines += [f"Unreadable: {_place(bad)}." for bad in reading["unreadable"]]
    for key, lead in (
        ("files_without_requests", "No request was found in"),
        ("sites", "Sites kept apart"),
        ("routes", "Pages are routed by"),
        ("grouping", "Pages grouped as"),
    ):
        if items := reading[key]:
            more = f" and {len(items) - 6:,} more" if len(items) > 6 else ""
            lines.append(f"{lead}: {', '.join(items[:6])}{more}.")
    if reading["masked_pages"]:
        lines.append(f"E-mail addresses or tokens are masked in {reading['masked_pages']:,} pages.")
    aside = [f"{count:,} {why.replace('-', ' ')}" for why, count in reading["set_aside"].items()]
    lines.append(
        counted(reading["sessions"], reading.get("unit", "session"))
        + (f" ({', '.join(aside)})." if aside else ".")
    )
    return lines + list(reading["notes"])


def _place(bad: Mapping[str, Any]) -> str:
    return f"{bad['file']}, line {bad['line']}: {bad['cause']}"


def _reasons(dropped: Mapping[str, int]) -> str:
    return ", ".join(f"{reason}: {count:,}" for reason, count in Counter(dropped).most_common())
