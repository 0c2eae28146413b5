"""Derives the package's table of meanings from WordNet 3.0 (Debian's wordnet-base).

A line of the table is a meaning: its hypernym ("-" for none), then its words, the commonest first.
A word stands on one line only, that of its commonest sense, so synonyms never chain.
"""

import argparse
import lzma
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

TABLE = Path(__file__).parents[1] / "dask_seqclust" / "snippets" / "data" / "meanings.txt.xz"
FORMAT = "meanings 1"
PARTS = {"n": "noun", "v": "verb", "a": "adj", "r": "adv"}
PART_OF_SENSE_KEY = dict(zip("12345", "nvara", strict=True))

Sense = tuple[str, str]  # part of speech, offset


@dataclass(frozen=True)
class Synset:
    words: list[str]
    hypernyms: list[Sense]
    derived: list[Sense]


def rows(path: Path) -> list[list[str]]:
    lines = path.read_text(encoding="latin-1").splitlines()
    return [line.partition("|")[0].split() for line in lines if not line.startswith(" ")]


def read_synsets(folder: Path) -> dict[Sense, Synset]:
    synsets = {}
    for part, name in PARTS.items():
        for offset, _, _, count, *rest in rows(folder / f"data.{name}"):
            end = 2 * int(count, 16)
            pointers = [rest[at : at + 3] for at in range(end + 1, end + 4 * int(rest[end]), 4)]
            synsets[part, offset] = Synset(
                [word.partition("(")[0].lower() for word in rest[:end:2]],
                [(to_part, to) for kind, to, to_part in pointers if kind.startswith("@")],
                [(to_part, to) for kind, to, to_part in pointers if kind == "+"],
            )
    return synsets


def commonest_senses(folder: Path, synsets: dict[Sense, Synset]) -> dict[str, tuple[float, Sense]]:
    """For each word, how often it was tagged, and the first sense of its commonest part."""
    uses: Counter[tuple[str, str]] = Counter()
    for sense_key, _, count in rows(folder / "cntlist.rev"):
        word, _, code = sense_key.partition("%")
        uses[word, PART_OF_SENSE_KEY[code[0]]] += int(count)
    readings: dict[str, list[tuple[float, Sense]]] = defaultdict(list)
    for part, name in PARTS.items():
        first = {row[0]: (part, row[-int(row[2])]) for row in rows(folder / f"index.{name}")}
        for word, sense in first.items():
            readings[word].append((uses[word, part], sense))
        for irregular, base, *_ in rows(folder / f"{name}.exc"):
            if base in first:
                # Half a use less, so that a meaning is named by the base form.
                readings[irregular].append((uses[base, part] - 0.5, first[base]))
    # Two letters are nearly always an abbreviation of something else than WordNet's.
    best = {
        word: max(found, key=lambda reading: reading[0])
        for word, found in readings.items()
        if word.isalpha() and (len(word) > 2 or word in ("go", "ox"))
    }
    # The paper's stemmer takes a doer to the deed: "driver" to "drive".
    for word, (_, sense) in list(best.items()):
        if word.endswith("er"):
            related = {other for to in synsets[sense].derived for other in synsets[to].words}
            for verb in (word[:-1], word[:-2]):
                if verb in related and verb in best and best[verb][1][0] == "v":
                    best[word] = (-1, best[verb][1])
    return best


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--wordnet", type=Path, default=Path("/usr/share/wordnet"))
    parser.add_argument("--output", type=Path, default=TABLE)
    options = parser.parse_args()
    synsets = read_synsets(options.wordnet)
    best = commonest_senses(options.wordnet, synsets)
    meanings = defaultdict(list)
    for word in sorted(best, key=lambda word: (-best[word][0], len(word), word)):
        meanings[best[word][1]].append(word)
    lines = [FORMAT]
    for sense, words in sorted(meanings.items()):
        above = [meanings.get(to, synsets[to].words)[0] for to in synsets[sense].hypernyms]
        lines.append(" ".join([above[0] if above else "-", *words]))
    options.output.write_bytes(lzma.compress("\n".join(lines).encode()))
    print(f"{options.output}: {len(best):,} words in {len(meanings):,} meanings")


if __name__ == "__main__":
    main()
