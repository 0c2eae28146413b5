"""Derives the package's two tables of word vectors. It needs wordllama and huggingface-hub.

A table has word pieces in lower case, a line each, and for each piece its share of general text,
its vector's length, and its direction by product quantisation: `codes[piece, part]` picks one of
256 short vectors in `codebooks[part]`, and these in a row make the direction.
"""

import argparse
import json
import unicodedata
from collections import Counter
from collections.abc import Iterable
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

import numpy as np
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from safetensors.numpy import load_file
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.preprocessing import normalize
from tokenizers import Tokenizer

DATA = Path(__file__).parents[1] / "dask_seqclust" / "snippets" / "data"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
REVISION = "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
# Only its vocabulary is read, as a list of common English words.
WORD_LIST = "sentence-transformers/all-MiniLM-L6-v2"
# With fewer of any of these, the public sets in other languages score lower.
PIECES_KEPT, DIMENSIONS, MULTILINGUAL_PARTS = 170_000, 192, 24
ENGLISH_PARTS = 64
SAMPLE = 20_000
WORD_START, FIRST_WIDE_LETTER = "▁", "\u2e80"

Vectors = NDArray[np.float32]


def plain(token: str) -> str:
    return unicodedata.normalize("NFKC", token.lstrip(WORD_START)).replace("İ", "i").lower()


def rows_by_piece(tokens: Iterable[tuple[int, str]]) -> dict[str, int]:
    """From rows and tokens, the commonest first, each piece's row: as a word's start if it can."""
    rows: dict[str, int] = {}
    for row, token in sorted(tokens, key=lambda pair: not pair[1].startswith(WORD_START)):
        piece = plain(token)
        if piece and all(unicodedata.category(letter)[0] in "LM" for letter in piece):
            rows.setdefault(piece, row)
    return rows


def letters_worth(piece: str) -> float:
    """A Chinese, Japanese or Korean character says as much as several letters."""
    return len(piece) * (4 if piece >= FIRST_WIDE_LETTER else 1)


def vocabulary(tokenizer: str | Path) -> Any:
    return json.loads(Path(tokenizer).read_text("utf-8"))["model"]["vocab"]


def multilingual() -> tuple[list[str], Vectors, Counter[str]]:
    """The model's input embeddings, and the frequencies that its unigram tokenizer holds."""
    tokenizer, weights = (
        hf_hub_download(MULTILINGUAL, file, revision=REVISION)
        for file in ("tokenizer.json", "model.safetensors")
    )
    scored = vocabulary(tokenizer)
    frequencies: Counter[str] = Counter()
    for token, log_frequency in scored:
        frequencies[plain(token)] += np.exp(log_frequency)
    commonest_first = sorted(range(len(scored)), key=lambda row: -scored[row][1])
    rows = rows_by_piece((row, scored[row][0]) for row in commonest_first)
    pieces = sorted((one for one in rows if letters_worth(one) > 1), key=lambda x: -frequencies[x])
    del pieces[PIECES_KEPT:]
    embeddings = load_file(weights)["embeddings.word_embeddings.weight"]
    units = normalize(embeddings[[rows[piece] for piece in pieces]])
    reduced = PCA(DIMENSIONS, random_state=0).fit(units[: 3 * SAMPLE]).transform(units)
    # A short piece is mostly an ending, or a scrap of a word that the table lacks.
    lengths = np.minimum([letters_worth(piece) for piece in pieces], 6) / 6
    return pieces, normalize(reduced) * lengths[:, None].astype(np.float32), frequencies


def english() -> tuple[list[str], Vectors]:
    """WordLlama's own pieces, and the common words that it spells with several."""
    locate = distribution("wordllama").locate_file
    file = locate("wordllama/tokenizers/l2_supercat_tokenizer_config.json")
    rows = rows_by_piece(sorted((row, token) for token, row in vocabulary(file).items()))
    spelt = {piece: [row] for piece, row in rows.items() if piece.isascii()}
    tokenizer = Tokenizer.from_file(str(file)).compile()
    for word in vocabulary(hf_hub_download(WORD_LIST, "tokenizer.json")):
        if word.isascii() and word.isalpha() and word not in spelt:
            spelt[word] = tokenizer.encode(word, add_special_tokens=False).ids
    weights = load_file(locate("wordllama/weights/l2_supercat_256.safetensors"))["embedding.weight"]
    return list(spelt), np.array([weights[ids].sum(0, np.float32) for ids in spelt.values()])


def write(
    file: Path, pieces: list[str], vectors: Vectors, frequencies: Counter[str], parts: int
) -> None:
    # A rotation changes no cosine, and spreads the variance evenly over the parts.
    random = np.random.default_rng(0)
    rotation = np.linalg.qr(random.normal(size=(vectors.shape[1],) * 2))[0].astype(np.float32)
    blocks = np.split(normalize(vectors) @ rotation, parts, axis=1)
    books = [KMeans(256, max_iter=15, random_state=0).fit(block[:SAMPLE]) for block in blocks]
    codes = [book.predict(block) for book, block in zip(books, blocks, strict=True)]
    np.savez_compressed(
        file,
        pieces=np.frombuffer("\n".join(pieces).encode(), np.uint8),
        per_million=np.array([1e6 * frequencies[piece] for piece in pieces], np.float16),
        lengths=np.linalg.norm(vectors, axis=1).astype(np.float16),
        codes=np.column_stack(codes).astype(np.uint8),
        codebooks=np.array([book.cluster_centers_ for book in books], np.float16),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--output", type=Path, default=DATA, help="a folder")
    folder = parser.parse_args().output
    pieces, vectors, frequencies = multilingual()
    write(folder / "vectors-multilingual.npz", pieces, vectors, frequencies, MULTILINGUAL_PARTS)
    write(folder / "vectors-english.npz", *english(), frequencies, ENGLISH_PARTS)


if __name__ == "__main__":
    main()
