"""Costs between pages that fall as more of their path is shared."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from dask_seqclust.sessions.ragged import Codes

_DEPTH = 6


@dataclass(frozen=True, eq=False)
class PathCosts:
    """2, halved for each leading part that two paths share: `/tents/a` is 1 from `/tents/b`."""

    # For each depth and page, a number for the path so far. One that has ended has its own.
    prefixes: Codes = field(default_factory=lambda: np.empty((_DEPTH, 0), np.int32))

    values = np.append(2 / 2.0 ** np.arange(_DEPTH + 1), 0)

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

    def between(self, a: Codes, b: Codes, values: NDArray[Any]) -> NDArray[Any]:
        """As for `ListedCosts`."""
        shared = np.zeros((len(a), len(b)), np.uint8)
        for prefixes in self.prefixes[self.prefixes.max(axis=1, initial=-1) >= 0]:
            shared += prefixes[a, None] == prefixes[b]
        shared[a[:, None] == b] = len(values) - 1
        return values[shared]
