"""Reading a combined log beside GoAccess, tables of events, and ten million ready sequences."""

import gzip
import shutil
import subprocess
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
import traffic
from harness import command_cost, data_folder, seconds, table, warm_cluster

import dask_seqclust as sc

LINES = 1_000_000
AGENTS = [
    *(
        f"Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) "
        f"Chrome/{version}.0.0.0 Safari/537.36"
        for version in range(100, 138)
    ),
    "Mozilla/5.0 (compatible; Googlebot/2.1; +http://www.google.com/bot.html)",
    "curl/8.5.0",
]
PATHS = ["/", "/shop", "/cart", "/checkout", "/help", "/product/", "/search?q=", "/static/a.css?v="]
SHARES = [0.12, 0.1, 0.06, 0.02, 0.03, 0.3, 0.07, 0.3]


def append_day(log: Path, day: int) -> None:
    """A day of a shop's traffic: visitors come once, for about eight requests."""
    random = np.random.default_rng(day)
    visitor = random.integers(LINES // 8, size=LINES)
    arrival = random.integers(86_400, size=LINES // 8)
    second = 1_772_323_200 + 86_400 * day + arrival[visitor] + random.integers(900, size=LINES)
    frame = pl.DataFrame(
        {
            "address": visitor + day * LINES // 8,
            "time": pl.Series(second * 1000).cast(pl.Datetime("ms")),
            "path": pl.Series(PATHS).gather(random.choice(len(PATHS), LINES, p=SHARES)),
            "number": random.zipf(1.2, LINES) % 20_000,
            "status": random.choice([200, 304, 404], LINES, p=[0.9, 0.07, 0.03]),
            "agent": pl.Series(AGENTS).gather(visitor % len(AGENTS)),
        }
    )
    line = pl.format(
        '10.{}.{}.{} - - [{} +0000] "GET {}{} HTTP/1.1" {} 5120 "https://shop.example.com/" "{}"',
        *(pl.col("address") // 256**place % 256 for place in (2, 1, 0)),
        pl.col("time").dt.strftime("%d/%b/%Y:%H:%M:%S"),
        "path",
        pl.when(pl.col("path").str.contains(".[/=]$")).then("number").cast(pl.String).fill_null(""),
        "status",
        "agent",
    )
    with log.open("ab") as file:
        frame.sort("time").select(line).write_csv(file, include_header=False, quote_style="never")


def goaccess_seconds(log: Path) -> float:
    line = ["goaccess", log, "--log-format=COMBINED", "--no-progress", "-o", f"{log}.json"]
    return seconds(lambda: subprocess.run(line, check=True, capture_output=True), repeats=1)


def measure_logs(folder: Path) -> None:
    row = table("Reading a combined log", "run", "seconds", "GiB", "ratio", "target")
    log, output = folder / "access.log", folder / "sessions.parquet"
    append_day(log, 0)
    small = command_cost("sessions", "read", log, "-o", output)
    if shutil.which("goaccess"):
        peer = goaccess_seconds(log)
        row("GoAccess, 1M lines", peer, "", "", "")
        row("`sessions read`, 1M lines", small.seconds, small.gib, small.seconds / peer, "≤ 0.5")
    else:
        row("`sessions read`, 1M lines", small.seconds, small.gib, "no GoAccess", "≤ 0.5")
    with warm_cluster():
        row("`read_sessions`, 1M lines", seconds(lambda: sc.read_sessions(log), 2), "", "", "")
    for day in range(1, 10):
        append_day(log, day)
    large = command_cost("sessions", "read", log, "-o", output)
    row(
        "`sessions read`, 10M lines",
        large.seconds,
        large.gib,
        large.seconds / small.seconds,
        "≤ 11",
    )
    look = command_cost("sessions", "read", log, "--preview")
    row("`--preview`, 10M lines", look.seconds, look.gib, "", "≤ 2 s")
    log.unlink()


def measure_tables(folder: Path) -> None:
    row = table("Reading 1M events", "format", "seconds", "times Parquet's", "target")
    requests, taken = traffic.requests(LINES), {}
    with warm_cluster():
        for name, target in (("events.parquet", ""), ("events.jsonl", "< 2"), ("events.csv", "")):
            traffic.WRITERS[name](requests, folder / name)
            taken[name] = seconds(partial(sc.read_sessions, folder / name), 2)
            row(name, taken[name], taken[name] / taken["events.parquet"], target)


def measure_sequences(folder: Path, msnbc: Path) -> None:
    row = table("Reading ready sequences", "run", "seconds", "GiB", "target")
    header, mark, body = gzip.decompress(msnbc.read_bytes()).partition(b"% Sequences:")
    for copies in (1, 10):
        file = folder / "sessions.seq"
        file.write_bytes(header + mark + body * copies)
        cost = command_cost("sessions", "read", file, "-o", folder / "sessions.parquet")
        row(f"`sessions read`, MSNBC × {copies}", cost.seconds, cost.gib, "≤ 8 GiB")


if __name__ == "__main__":
    data = data_folder()
    with tempfile.TemporaryDirectory() as scratch:
        measure_logs(Path(scratch))
        measure_tables(Path(scratch))
        measure_sequences(Path(scratch), data / "sessions" / "msnbc990928.seq.gz")
