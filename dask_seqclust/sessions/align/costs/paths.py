"""Costs between pages that fall as more of their path is shared."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from dask_seqclust.sessions.ragged import Codes, Floats

_DEPTH = 6


@dataclass(frozen=True, eq=False)
class PathCosts:
    """2, halved for each leading part that two paths share: `/tents/a` is 1 from `/tents/b`."""

    # For each depth and page, a number for the path so far. One that has ended has its own.
    prefixes: Codes = field(default_factory=lambda: np.empty((_DEPTH, 0), np.int32))

    values = 2 / 2.0 ** np.arange(_DEPTH + 1)

    @property
    def fingerprint(self) -> bytes:
        return self.prefixes.tobytes()

    def tied_to(self, pages: Sequence[str]) -> Self:
        numbers: dict[tuple[str, ...], int] = {}
        prefixes = np.tile(-1 - np.arange(len(pages), dtype=np.int32), (_DEPTH, 1))
        for code, page in enumerate(pages):
            parts = tuple(filter(None, page.split("?")[0].split("://")[-1].split("/")))
            for depth in range(min(len(parts), _DEPTH)):
                prefixes[depth, code] = numbers.setdefault(parts[: depth + 1], len(numbers))
        return type(self)(prefixes)

    def between(self, a: Codes, b: Codes) -> Floats:
        """A row for each of the pages `a`, and a column for each of `b`."""
        shared = np.zeros((len(a), len(b)), np.uint8)
        for prefixes in self.prefixes:
            shared += prefixes[a, None] == prefixes[b]
        return np.where(a[:, None] == b, 0, self.values[shared])
