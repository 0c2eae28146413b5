"""Made-up traffic that nothing was tuned to, and writers for each kind of file."""

import gzip
from collections.abc import Callable
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl

PAGES, LINKS = 2_000, 12
REQUESTS_A_VISIT = 8


@cache
def requests(count: int) -> pl.DataFrame:
    """Visitors who follow the links of a site, some pages and links far more than others."""
    random = np.random.default_rng(0)
    links = random.zipf(1.25, (PAGES, LINKS)) % PAGES
    arrives = np.append(True, random.random(count - 1) < 1 / REQUESTS_A_VISIT)
    visitor = np.cumsum(arrives) - 1
    step = np.arange(count) - np.flatnonzero(arrives)[visitor]
    page, link = random.zipf(1.5, count) % PAGES, random.zipf(1.7, count) % LINKS
    for depth in range(1, step.max() + 1):
        at = np.flatnonzero(step == depth)
        page[at] = links[page[at - 1], link[at]]
    second = 1_772_323_200 + random.integers(7 * 86_400, size=count)[visitor] + 20 * step
    frame = pl.DataFrame({"visitor": visitor, "ms": second * 1000, "page": page})
    return frame.sort("ms", maintain_order=True).select(
        time=pl.col("ms").cast(pl.Datetime("ms")).dt.strftime("%Y-%m-%dT%H:%M:%SZ"),
        remote_addr=pl.format(
            "10.{}.{}.{}", *(pl.col("visitor") // 256**n % 256 for n in range(3))
        ),
        request_uri=pl.format("/page-{}", "page"),
        status=200,
        device=pl.lit(pl.Series(["phone", "tablet", "desktop"])).gather(pl.col("visitor") % 3),
    )


def visits(frame: pl.DataFrame) -> pl.DataFrame:
    by_visitor = frame.group_by("remote_addr", maintain_order=True)
    return by_visitor.agg(pl.first("device"), pages="request_uri")


def _lines(frame: pl.DataFrame, line: pl.Expr, head: str = "") -> bytes:
    return (head + "\n".join(frame.select(line).to_series()) + "\n").encode()


def _w3c(frame: pl.DataFrame, path: Path) -> None:
    when = pl.col("time").str.replace("T", " ").str.strip_suffix("Z")
    line = pl.format("{} {} GET {} 200", when, "remote_addr", "request_uri")
    head = "#Fields: date time c-ip cs-method cs-uri-stem sc-status\n"
    path.write_bytes(_lines(frame, line, head))


def _common_gzipped(frame: pl.DataFrame, path: Path) -> None:
    when = pl.col("time").str.to_datetime(time_zone="UTC").dt.strftime("%d/%b/%Y:%H:%M:%S")
    line = pl.format(
        '{} - - [{} +0000] "GET {} HTTP/1.1" 200 1', "remote_addr", when, "request_uri"
    )
    path.write_bytes(gzip.compress(_lines(frame, line), 1))


def _load_balancer(frame: pl.DataFrame, path: Path) -> None:
    line = pl.format(
        "https {} app/shop/50dc {}:2817 10.0.0.1:80 0.000 0.001 0.000 200 200 34 366 "
        '"GET https://shop.example.com:443{} HTTP/1.1" "Mozilla/5.0 Firefox/140.0" - -',
        *(pl.col("time").str.replace("Z", ".186641Z"), "remote_addr", "request_uri"),
    )
    path.write_bytes(_lines(frame, line))


def _sequences(frame: pl.DataFrame, path: Path) -> None:
    path.write_bytes(_lines(visits(frame), pl.col("pages").list.join(" ")))


def _spmf(frame: pl.DataFrame, path: Path) -> None:
    line = pl.col("pages").list.join(" -1 ").str.replace_all("/page-", "1") + " -1 -2"
    path.write_bytes(_lines(visits(frame), line))


def _steps(frame: pl.DataFrame, path: Path) -> None:
    steps = {f"T{at + 1}": pl.col("pages").list.get(at, null_on_oob=True) for at in range(40)}
    visits(frame).select(id="remote_addr", **steps).write_csv(path)


WRITERS: dict[str, Callable[[pl.DataFrame, Path], object]] = {
    "common.log.gz": _common_gzipped,
    "w3c.log": _w3c,
    "load-balancer.log": _load_balancer,
    "events.jsonl": pl.DataFrame.write_ndjson,
    "events.json": pl.DataFrame.write_json,
    "events.csv": pl.DataFrame.write_csv,
    "events.parquet": pl.DataFrame.write_parquet,
    "events.xlsx": pl.DataFrame.write_excel,
    "sequences.txt": _sequences,
    "sequences.spmf": _spmf,
    "steps.csv": _steps,
}
