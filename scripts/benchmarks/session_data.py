"""The session data sets of the benchmarks, and RapidFuzz on them."""

import gzip
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

Lists = list[list[str]]
FILES = {"MSNBC": "sessions/msnbc990928.seq.gz", "Wikispeedia": "sessions/wikispeedia.txt.gz"}


def load(data: Path, name: str) -> Lists:
    with gzip.open(data / FILES[name], "rt") as file:
        lines = file.read().splitlines()
    if name == "MSNBC":
        return [line.split() for line in lines if line[:1].isdigit()]
    return [line.split(",") for line in lines]


def long_sessions(count: int = 10_000) -> Lists:
    """Log-normal lengths with a mean of 32, over 5,000 pages of Zipf's popularity."""
    rng = np.random.default_rng(0)
    lengths = rng.lognormal(3.3, 0.6, count).astype(int).clip(2)
    popularity = 1 / np.arange(1, 5001)
    pages = rng.choice(5000, lengths.sum(), p=popularity / popularity.sum()).astype(str)
    return [part.tolist() for part in np.split(pages, np.cumsum(lengths)[:-1])]


def with_images(count: int = 10_000) -> Lists:
    """About 35 requests a session: 600 pages bring up to 24 of 2,400 images, few of them twice."""
    rng = np.random.default_rng(1)

    def popular(items: int, size: int, skew: float) -> NDArray[np.int64]:
        shares = 1 / np.arange(1, items + 1) ** skew
        return rng.choice(items, size, p=shares / shares.sum())

    images = [600 + popular(2400, size, 0.8) for size in rng.integers(1, 25, 600)]
    sessions = []
    for length in rng.lognormal(3.35, 0.7, count).astype(int).clip(9, 100):
        requests: list[int] = []
        for page in popular(600, length, 1.1):
            if len(requests) < length:
                new = [at for at in images[page] if at not in requests or rng.random() < 0.25]
                requests += [page, *(at for at in new if rng.random() < 0.85)]
        sessions.append(list(map(str, requests[:length])))
    return sessions


def distinct_sample(sessions: Lists, size: int, seed: int = 0) -> Lists:
    distinct = list(dict.fromkeys(map(tuple, sessions)))
    chosen = np.random.default_rng(seed).choice(len(distinct), size, replace=False)
    return [list(distinct[at]) for at in chosen]


def as_text(sessions: Lists) -> list[str]:
    """A character a page: the form that the peers read fastest."""
    letters: dict[str, str] = {}
    return ["".join([letters.setdefault(p, chr(len(letters))) for p in s]) for s in sessions]


def levenshtein(rows: list[str], columns: list[str], threads: int = 1) -> NDArray[np.float32]:
    scorer = Levenshtein.normalized_distance
    return cdist(rows, columns, scorer=scorer, dtype=np.float32, workers=threads)
