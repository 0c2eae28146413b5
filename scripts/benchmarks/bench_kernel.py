"""All pairs of 10,000 distinct sessions on one thread, beside the fastest peers.

For AVX2 on a processor with AVX-512, set both NUMBA_CPU_NAME=haswell and NUMBA_CPU_FEATURES="".
"""

import gzip
from functools import partial
from pathlib import Path

import numpy as np
import stringzilla
import stringzillas
from harness import data_folder, seconds, table
from session_data import (
    Lists,
    as_text,
    distinct_sample,
    levenshtein,
    load,
    long_sessions,
    with_images,
)

import dask_seqclust as sc

SIZE = 10_000


def ours(sessions: Lists, metric: str = "sabdm") -> float:
    sc.pairwise_distances(sessions[:2000], metric).compute(scheduler="sync")
    return seconds(lambda: sc.pairwise_distances(sessions, metric).compute(scheduler="sync"))


def labelled(data: Path, name: str) -> Lists:
    with gzip.open(data / "labelled" / "web" / f"{name}.tsv.gz", "rt") as file:
        return [pages.split() for pages in dict.fromkeys(line.split("\t")[1] for line in file)]


def rapidfuzz(sessions: Lists) -> float:
    text = as_text(sessions)
    return seconds(partial(levenshtein, text, text))


def smith_waterman(sessions: Lists) -> float:
    costs = (3 * np.eye(32) - 1).astype(np.int8)
    device = stringzillas.DeviceScope(cpu_cores=1)
    classes = (np.arange(256) % 32).astype(np.uint8)
    engine = stringzillas.SmithWatermanScores(classes, costs, -1, -1, device)
    text = stringzilla.Strs(as_text(sessions))
    return seconds(lambda: engine(text, device=device), repeats=2)


def main() -> None:
    data = data_folder()
    msnbc, wikispeedia = (distinct_sample(load(data, n), SIZE) for n in ("MSNBC", "Wikispeedia"))
    row = table("SABDM", "Data", "Peer", "Peer, s", "Ours, s", "Times as fast", "Target", "Aim")
    for name, sessions, peer_name, peer, target, aim in [
        ("MSNBC", msnbc, "StringZilla", smith_waterman, 10, 15),
        ("MSNBC", msnbc, "RapidFuzz", rapidfuzz, "", ""),
        ("Wikispeedia", wikispeedia, "RapidFuzz", rapidfuzz, 3, 4),
        ("long sessions", long_sessions(SIZE), "RapidFuzz", rapidfuzz, 1.3, 2),
        ("pages with images", with_images(SIZE), "RapidFuzz", rapidfuzz, 1, ""),
        ("visits to sites", labelled(data, "proxy-10"), "RapidFuzz", rapidfuzz, 1, ""),
        ("shell commands", labelled(data, "unix"), "RapidFuzz", rapidfuzz, "", ""),
    ]:
        theirs, own = peer(sessions), ours(sessions)
        row(name, peer_name, theirs, own, theirs / own, target, aim)

    row = table("Each measure on MSNBC", "Measure", "1,000 sessions, s", "10,000 sessions, s")
    for metric in ("sabdm", "nw", "sam", "lcs", "levenshtein", "om", "om-spells"):
        row(metric, ours(msnbc[:1000], metric), ours(msnbc, metric))


if __name__ == "__main__":
    main()
