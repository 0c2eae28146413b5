"""Both jobs on small inputs, for tests that compare their answers across clusters and faults."""

import json
import os
import random
import re
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch

from dask_seqclust.runtime.launch.config import read_config

CONFIGS = Path(__file__).parents[1] / "cluster_configs"
OTHER_METHODS = {"mixture": ["--method", "mixture"], "ward": ["--method", "ward", "--metric", "om"]}
TOPICS = ["wild cat forest prey", "sports car engine dealer", "football team season coach"]


@dataclass(frozen=True)
class Inputs:
    folder: Path

    @property
    def log(self):
        return self.folder / "access.log"

    @property
    def queries(self):
        return self.folder / "queries.jsonl"

    def sessions_job(self, output, k=4, method=("--search", "exact")):
        return ["sessions", "cluster", self.log, "-k", k, *method, "-o", output]

    def snippets_job(self, output):
        return ["snippets", "cluster", self.queries, "-o", output]

    def answers(self, output, *options):
        run(*self.sessions_job(output), *options)
        run(*self.snippets_job(output), *options)
        return read_answers(output)

    def all_answers(self, output, *options):
        """Those of both jobs, and of the other methods for sessions."""
        answers = {"both jobs": self.answers(output, *options)}
        for name, method in OTHER_METHODS.items():
            run(*self.sessions_job(output / name, method=method), *options)
            answers[name] = read_answers(output / name)
        return answers


def read_shipped(name):
    """A file of cluster_configs, with "example" for each variable that its user must set."""
    variables = re.findall(r"\$\{(SEQCLUST_\w+)\}", (CONFIGS / name).read_text())
    with patch.dict(os.environ, dict.fromkeys(variables, "example")):
        return read_config(CONFIGS / name)


def write_inputs(folder, visitors=3300, queries=40):
    choose, inputs = random.Random(0), Inputs(folder)
    with inputs.log.open("w") as log:
        for visitor in range(visitors):
            for second in range(choose.randint(3, 12)):
                print(
                    f"10.0.{visitor // 250}.{visitor % 250} - - [01/Mar/2026:10:00:{second:02} "
                    f'+0000] "GET /{choose.choice("abcdefghijkl")} HTTP/1.1" 200 512 "-" '
                    '"Mozilla/5.0 (X11; Linux x86_64; rv:130.0) Gecko/20100101 Firefox/130.0"',
                    file=log,
                )
    with inputs.queries.open("w") as lines:
        for number in range(queries * 30):
            snippet = " ".join(choose.choices(choose.choice(TOPICS).split(), k=12))
            print(json.dumps({"query": f"query {number // 30}", "snippet": snippet}), file=lines)
    return inputs


def read_answers(output):
    """The results in `output`, without timings."""
    import polars as pl

    answers = {}
    if (output / "assignments.parquet").exists():
        summary = json.loads((output / "summary.json").read_text())
        answers["assignments"] = pl.read_parquet(output / "assignments.parquet").rows()
        answers["search"] = summary["loss"], [each["medoid"] for each in summary["clusters"]]
    if (output / "clusters.jsonl").exists():
        answers["snippets"] = (output / "clusters.jsonl").read_text().splitlines()
    assert answers
    return answers


@contextmanager
def start(*words, **options):
    """A command in a process of its own, which does not outlive the block."""
    line = [sys.executable, "-m", "dask_seqclust", *map(str, words)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(line, **pipes, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def run(*words, status=0, **options):
    with start(*words, **options) as process:
        stdout, stderr = process.communicate()
    assert process.returncode == status, stderr
    assert "Traceback" not in stderr, stderr
    return subprocess.CompletedProcess(words, status, stdout, stderr)


def eventually(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (outcome := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.02)
    return outcome


def last_job(client):
    """What the dashboard was last told."""
    [*_, (_, (_, _, state))] = client.get_events("seqclust")
    return json.loads(state)


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
