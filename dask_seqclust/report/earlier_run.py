"""Looks after what an earlier run left in the output folder: typed names, results and tables."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from dask_seqclust.errors import InputError
from dask_seqclust.files.locations import file_system, redacted
from dask_seqclust.sessions.answers import SessionClusters
from dask_seqclust.sessions.assigning import labels_under
from dask_seqclust.sessions.model.format import parse_model
from dask_seqclust.sessions.model.stored import StoredModel, name_check
from dask_seqclust.sessions.read.formats.own_output import TABLE_STARTS

# A name stays with a cluster that has over this share of the sessions that either cluster has.
SAME_CLUSTER = 0.5


class _EarlierName(msgspec.Struct):
    id: int
    name: str


class _EarlierSummary(msgspec.Struct):
    clusters: tuple[_EarlierName, ...] = ()
    outliers_before: int | None = None  # only `assign` writes it


@dataclass(frozen=True)
class EarlierRun:
    target: str | Path

    def refuse_to_replace(self) -> None:
        """`assign` writes no model, so it would leave one beside results that are not its own."""
        there = (
            self._read(name, 1) for name in ("assignments.parquet", "report.html", "summary.json")
        )
        if self._read("model.json", 1) and any(there) and self._summary.outliers_before is None:
            raise InputError(
                f"{redacted(self.target)}: holds the results of `sessions cluster`, which these "
                "would replace; write them to another folder"
            )

    def keep_names(self, result: SessionClusters, folder: Path) -> SessionClusters:
        """The result under the names that were typed into the earlier model.

        If any finds no cluster, or the model cannot be read, that file is copied into `folder`.
        """
        if (stored := self._read("model.json")) is None:
            return result
        try:
            earlier = parse_model(stored, StoredModel)
            typed = self._typed_names(earlier)
            names = _carried(earlier, typed, result) if typed else {}
            all_kept = len(names) == len(typed)
        except InputError:
            names, all_kept = {}, False
        notes = ["Names that you typed into model.json are kept."] * bool(names)
        if not all_kept:
            copies = (f"model.earlier-{number}.json" for number in count(1))
            copy = next(name for name in copies if self._read(name, 1) is None)
            (folder / copy).write_bytes(stored)
            notes = [f"Not all your edits to model.json fit these clusters; it is kept as {copy}."]
        return replace(result, model=result.model.renamed(names), notes=[*result.notes, *notes])

    def tables(self) -> set[str]:
        """The CSV files that an earlier run wrote."""
        starts = TABLE_STARTS.items()
        return {name for name, start in starts if self._read(name, len(start)) == start}

    def remove(self, names: Collection[str]) -> None:
        system, root = self._place
        for name in names:
            system.rm_file(f"{root}/{name}")

    @cached_property
    def _place(self) -> tuple[Any, str]:
        return file_system(self.target)

    @cached_property
    def _summary(self) -> _EarlierSummary:
        try:
            return msgspec.json.decode(self._read("summary.json") or b"{}", type=_EarlierSummary)
        except msgspec.DecodeError:
            return _EarlierSummary()

    def _read(self, name: str, most: int | None = None) -> bytes | None:
        system, root = self._place
        try:
            return bytes(system.cat_file(f"{root}/{name}", end=most))
        except OSError:
            return None

    def _typed_names(self, model: StoredModel) -> dict[int, str]:
        # A model of version 1 has no checks, but its summary has the names as they were made.
        made = {one.id: name_check(one.name) for one in self._summary.clusters}
        return {
            cluster.id: cluster.name
            for cluster in model.clusters
            if name_check(cluster.name) != (cluster.name_check or made.get(cluster.id))
        }


def _carried(
    earlier: StoredModel, typed: dict[int, str], result: SessionClusters
) -> dict[int, str]:
    before, now = labels_under(earlier, result.placement.screening.read), result.labels
    clustered, sizes = now >= 0, np.bincount(now[now >= 0], minlength=result.placement.k)
    names = {}
    for cluster, name in typed.items():
        shared = np.bincount(now[clustered & (before == cluster)], minlength=len(sizes))
        overlaps = shared / np.maximum(sizes + shared.sum() - shared, 1)
        if overlaps.max() > SAME_CLUSTER:
            names[int(overlaps.argmax())] = name
    return names
