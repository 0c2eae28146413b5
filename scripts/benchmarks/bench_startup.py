"""What a command costs before it does any work: `--help`, a cluster, and small jobs."""

import subprocess
import sys
import tempfile
from pathlib import Path

from harness import seconds, table

from dask_seqclust.samples import sessions, snippets

BARE_CLUSTER = """
from distributed import Client, LocalCluster
with LocalCluster(host="127.0.0.1", dashboard_address="127.0.0.1:0") as cluster, Client(cluster):
    pass
"""


def cost(*words: object) -> float:
    """The best of several runs, so the first, which may compile kernels, does not count."""
    line = [sys.executable, *map(str, words)]
    return seconds(lambda: subprocess.run(line, check=True, capture_output=True), repeats=4)


def main() -> None:
    row = table("Start-up", "Command", "Seconds", "Peer", "Its seconds", "Ratio", "Target")
    python, cluster = cost("-c", "pass"), cost("-c", BARE_CLUSTER)
    ours = cost("-m", "dask_seqclust", "--help")
    row("`--help`", ours, "bare Python", python, ours / python, "at most 5")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        log, queries = sessions.write_sample(folder), snippets.write_sample(folder)
        out = ["-o", folder / "out"]
        commands: dict[str, list[object]] = {
            "`sessions cluster -k 6`, the demo's log": ["sessions", "cluster", log, "-k", 6, *out],
            "`sessions cluster`, the demo's log": ["sessions", "cluster", log, *out],
            "`snippets cluster`, the demo's queries": ["snippets", "cluster", queries, *out],
        }
        for title, words in commands.items():
            ours = cost("-m", "dask_seqclust", *words)
            row(title, ours, "bare `LocalCluster`", cluster, ours / cluster, "under 1; aim 0.5")
        ours = cost("-m", "dask_seqclust", "cluster", "check")
        row("`cluster check`", ours, "bare `LocalCluster`", cluster, ours / cluster, "at most 2")


if __name__ == "__main__":
    main()
