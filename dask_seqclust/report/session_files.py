"""Writes a session result into a folder: the tables, the summary, the model and the report."""

import json
from pathlib import Path

from dask_seqclust.files.output import output_folder
from dask_seqclust.files.spreadsheet import write_csv
from dask_seqclust.report.session_report import write_report
from dask_seqclust.sessions.job import SessionClusters
from dask_seqclust.sessions.results import summary


def write_results(
    result: SessionClusters, target: str | Path, *, csv: bool = False, command: str | None = None
) -> None:
    """Write the files of `sessions cluster` or `sessions assign` into a folder or URL.

    `csv` adds the tables as CSV. `command` is shown in the report, as the way to repeat the run.
    """
    with output_folder(target) as folder:
        assignments = result.placement.table()
        assignments.write_parquet(folder / "assignments.parquet", compression="snappy")
        text = json.dumps(result.summary(), indent=2, ensure_ascii=False, allow_nan=False)
        (folder / "summary.json").write_text(f"{text}\n", encoding="utf-8")
        if not result.was_assigned:
            result.model.save(folder / "model.json")
        if csv:
            for name, table in {"assignments": assignments, **summary.tables(result)}.items():
                write_csv(table, folder / f"{name}.csv")
        write_report(result, folder / "report.html", command)
