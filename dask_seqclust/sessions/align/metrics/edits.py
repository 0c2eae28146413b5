"""Optimal matching: the least cost of edits that turn one sequence into another."""

from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from dask_seqclust.errors import InputError
from dask_seqclust.sessions.align.costs.listed import LARGEST_COST
from dask_seqclust.sessions.align.counts import Counts, in_any_order
from dask_seqclust.sessions.align.explain import Explanation, Journey
from dask_seqclust.sessions.align.matching import (
    CodedSpells,
    SpellGains,
    SpellKinds,
    matching_distances,
)
from dask_seqclust.sessions.align.metrics.priced import ChosenCosts, coded_pair
from dask_seqclust.sessions.align.traceback import scored_alignment
from dask_seqclust.sessions.ragged import Codes, Floats, Indices, Ragged
from dask_seqclust.sessions.wording import runs


@dataclass(frozen=True, eq=False)
class OptimalMatching(ChosenCosts):
    indel: float

    def __post_init__(self) -> None:
        _require_cost("--indel", self.indel, least=1 / LARGEST_COST, wording="above 0")
        super().__post_init__()

    @property
    def amounts(self) -> Floats:
        """A substitution that costs more than two gaps is never made."""
        return np.append(super().amounts.clip(max=2 * self.indel), self.indel)

    def spells(self, sessions: Ragged, pages: Codes) -> tuple[Ragged, SpellKinds]:
        """The sessions as codes of spells, and what each code stands for."""
        coded = Ragged(np.searchsorted(pages, sessions.codes).astype(np.int32), sessions.offsets)
        return coded, SpellKinds(np.arange(len(pages)), pages, np.zeros(len(pages), np.int64))

    def spelled(self, session: Journey) -> Journey:
        return session

    def compare(self, a: Ragged, b: Ragged, a_pages: Codes, b_pages: Codes) -> Counts:
        a_spells, rows = self.spells(a, a_pages)
        b_spells, columns = (a_spells, rows) if b is a else self.spells(b, b_pages)
        savings = self._gains.clip(0)
        savings = savings.astype(np.min_scalar_type(max(savings.max(), 0xFFFF)))
        gains = SpellGains(self.tables[0].between(a_pages, b_pages, savings), rows, columns)

        def fill(a: Ragged, b: Ragged) -> Counts:
            first = self._with_deletion(a, rows)
            second = first if b is a else self._with_deletion(b, columns)
            return matching_distances(first, second, gains, self.scale)

        return in_any_order(fill, a_spells, b_spells)

    def explain(self, a: Journey, b: Journey) -> Explanation:
        first, second = coded_pair(a, b)
        a_pages, b_pages = np.unique(first.codes), np.unique(second.codes)
        (x, rows), (y, columns) = self.spells(first, a_pages), self.spells(second, b_pages)
        bonus = np.minimum.outer(rows.bonus, columns.bonus) * (rows.state[:, None] == columns.state)
        gains = self.tables[0].between(a_pages, b_pages, self._gains)
        gains = gains[np.ix_(rows.place, columns.place)] + bonus
        facing = gains[np.ix_(x.codes, y.codes)].tolist()
        shown = self.spelled(a), self.spelled(b)
        found = scored_alignment(*shown, facing, gap=0)

        above, below = self._deletions(rows)[x.codes], self._deletions(columns)[y.codes]
        faced = [(i, j) for i, j in found if i is not None and j is not None]
        changes = sum(above[i] + below[j] - facing[i][j] for i, j in faced) / self.scale
        distance = (above.sum() + below.sum() - sum(facing[i][j] for i, j in faced)) / self.scale
        gaps = f"{distance - changes:.4g}"
        reason = f"costs     {changes:.4g} for the mismatches, and {gaps} for the gaps"
        return Explanation(*shown, [found], reason, f"{changes:.4g} + {gaps}", float(distance))

    @property
    def _gains(self) -> Indices:
        """For each of the table's values: what that substitution saves on two gaps."""
        costs = self.tables[0].values.clip(max=3 * self.indel)
        return 2 * self.units(self.indel) - self.units(costs)

    def _deletions(self, kinds: SpellKinds) -> Indices:
        return self.units(self.indel) + kinds.bonus // 2

    def _with_deletion(self, spells: Ragged, kinds: SpellKinds) -> CodedSpells:
        so_far = np.append(0, np.cumsum(self._deletions(kinds)[spells.codes]))
        return CodedSpells(spells.codes, spells.offsets, np.diff(so_far[spells.offsets]))


@dataclass(frozen=True, eq=False)
class SpellMatching(OptimalMatching):
    """Edits whole spells.

    Each step of a spell after its first costs `spell_cost`, unless it faces a spell of the same
    state that lasts as long.
    """

    spell_cost: float

    def __post_init__(self) -> None:
        _require_cost("--spell-cost", self.spell_cost, least=0, wording="from 0")
        super().__post_init__()

    @property
    def amounts(self) -> Floats:
        return np.append(super().amounts, self.spell_cost)

    def spells(self, sessions: Ragged, pages: Codes) -> tuple[Ragged, SpellKinds]:
        begins = np.diff(sessions.codes, prepend=-1) != 0
        begins[sessions.offsets[:-1][sessions.lengths > 0]] = True
        starts = np.flatnonzero(begins)
        durations = np.diff(starts, append=len(begins))
        kinds, codes = np.unique(durations << 32 | sessions.codes[starts], return_inverse=True)
        durations, states = kinds >> 32, kinds.astype(np.int32)
        bonus = 2 * self.units(self.spell_cost) * (durations - 1)
        coded = Ragged(codes.astype(np.int32), np.searchsorted(starts, sessions.offsets))
        return coded, SpellKinds(np.searchsorted(pages, states), states, bonus)

    def spelled(self, session: Journey) -> Journey:
        return tuple(f"{state}×{times}" for state, times in runs(session))


def _require_cost(flag: str, cost: Any, least: float, wording: str) -> None:
    if not isinstance(cost, Real) or not least <= float(cost) <= LARGEST_COST:
        raise InputError(f"{flag} must be a number {wording}, up to {LARGEST_COST:g}, not {cost!r}")
