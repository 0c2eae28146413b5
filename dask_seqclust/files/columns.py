"""Finds a table's columns by the names that a role usually goes by."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache


@lru_cache(maxsize=4096)
def plain(name: str) -> str:
    """A name without case, punctuation or a unit in brackets: "Time (UTC)" is "time"."""
    return re.sub(r"[\W_]+", "", re.sub(r" [(\[].*[)\]]$", "", name).lower())


def matching(wanted: Iterable[str], columns: Sequence[str]) -> list[str]:
    """The columns that go by one of the `wanted` names, in that order, the least nested first."""
    called: dict[str, list[str]] = {}
    for column in sorted(columns, key=lambda column: column.count(".")):
        parts = column.split(".")
        for depth in range(len(parts)):
            called.setdefault(plain(".".join(parts[depth:])), []).append(column)
    return [column for name in wanted for column in called.get(plain(name), [])]


def listed(columns: Sequence[str]) -> str:
    """The first names, for a message."""
    shown = ", ".join(f'"{column[:30]}"' for column in columns[:12])
    return (shown or "its pages") + (f" and {len(columns) - 12} more" if len(columns) > 12 else "")
