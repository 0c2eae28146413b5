"""Writes a session result into a folder: the tables, the summary, the model and the report."""

import json
from collections.abc import Collection
from pathlib import Path

import polars as pl

from dask_seqclust.errors import InputError
from dask_seqclust.files.output import output_folder
from dask_seqclust.files.spreadsheet import write_csv
from dask_seqclust.report.earlier_run import EarlierRun
from dask_seqclust.report.session_report import write_report
from dask_seqclust.runtime import progress
from dask_seqclust.sessions.answers import SessionClusters
from dask_seqclust.sessions.results import tables


@progress.stage("Writing the results")
def write_results(
    result: SessionClusters,
    target: str | Path,
    *,
    csv: bool = False,
    command: str | None = None,
    inputs: Collection[str] = (),
) -> SessionClusters:
    """Write the files of `sessions cluster` or `sessions assign` into a folder or URL.

    `csv` adds the tables as CSV. `command` is shown in the report, as the way to repeat the run.
    No file among `inputs` is replaced. Returns the result as it was written: names that were typed
    into an earlier `model.json` there stay with their clusters.
    """
    earlier = EarlierRun(target)
    if result.was_assigned:
        earlier.refuse_to_replace()
    here = Path(target).expanduser().resolve()
    spared = {Path(file).name for file in inputs if Path(file).parent == here}
    with output_folder(target) as folder:
        if not result.was_assigned:
            result = earlier.keep_names(result, folder)
            result.model.save(folder / "model.json")
        _write_tables(result, folder, csv)
        text = json.dumps(result.summary(), indent=2, ensure_ascii=False, allow_nan=False)
        (folder / "summary.json").write_text(f"{text}\n", encoding="utf-8")
        write_report(result, folder / "report.html", command)
        written = {file.name for file in folder.iterdir()}
        if clashes := written & spared:
            raise InputError(f"a result would replace the input {min(clashes)}; write elsewhere")
        stale = earlier.tables() - written - spared
    earlier.remove(stale)
    return result


def _write_tables(result: SessionClusters, folder: Path, csv: bool) -> None:
    assignments = tables.assignments(result)
    assignments.write_parquet(folder / "assignments.parquet", compression="snappy")
    if csv:
        flat = assignments.with_columns(pl.col(pl.List(pl.String)).list.join(" → "))
        for name, table in {"assignments": flat, **tables.tables(result)}.items():
            write_csv(table, folder / f"{name}.csv")
