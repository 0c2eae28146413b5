"""The command on very long sessions, which the default search keeps to a budget of cells."""

import tempfile
from pathlib import Path

import numpy as np
from harness import command_cost, table

GROUPS, PAGES = 4, 400


def visits(count: int, length: int, rng: np.random.Generator) -> list[str]:
    """Lines of pages of Zipf's popularity. Each group of sessions has its own favourites."""
    popularity = 1 / np.arange(1, PAGES + 1)
    ranks = rng.choice(PAGES, (count, length), p=popularity / popularity.sum())
    pages = (ranks + PAGES // GROUPS * np.arange(count)[:, None]) % PAGES
    return [" ".join(f"p{page}" for page in session) for session in pages.tolist()]


def main() -> None:
    rng = np.random.default_rng(0)
    short = [line for length in range(3, 13) for line in visits(500, length, rng)]
    row = table("Long sessions", "Input", "Default, s", "--method medoids, s")
    for name, lines in {
        "5,000 short": short,
        "and 20 of 19,000 pages": short + visits(20, 19_000, rng),
        "600 of 3,000 pages": visits(600, 3_000, rng),
    }.items():
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder) / "sessions.txt"
            file.write_text("\n".join(lines))
            words = "sessions", "cluster", file, "-o", Path(folder) / "out"
            row(
                name, *(command_cost(*words, *how).seconds for how in ((), ("--method", "medoids")))
            )


if __name__ == "__main__":
    main()
