"""WordLlama's static vectors, which know that "opera" is near "soprano"."""

from collections.abc import Sequence
from functools import cache, lru_cache
from importlib.metadata import distribution
from itertools import accumulate, chain

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file
from scipy.sparse import csr_array
from tokenizers import CompiledTokenizer, Tokenizer

from dask_seqclust.snippets.words.text import TOKENS_REMEMBERED


def summed_vectors(counts: csr_array, words: Sequence[str]) -> NDArray[np.float32]:
    """For each row of `counts`, whose columns are `words`, the sum of its words' vectors."""
    _, vectors = _model()
    tokens = list(map(_token_ids, words))
    starts = np.fromiter(accumulate(map(len, tokens), initial=0), np.int32)
    ids = np.fromiter(chain.from_iterable(tokens), np.int32, starts[-1])
    spelt_with = csr_array((np.ones(len(ids), np.float32), ids, starts), (len(words), len(vectors)))
    return np.asarray(counts @ spelt_with @ vectors)


@lru_cache(TOKENS_REMEMBERED)
def _token_ids(word: str) -> tuple[int, ...]:
    tokenizer, _ = _model()
    # The vectors are English. In another script all words would look alike.
    return tuple(tokenizer.encode(word, add_special_tokens=False).ids) if word.isascii() else ()


@cache
def _model() -> tuple[CompiledTokenizer, NDArray[np.float32]]:
    # Only its files are read: importing WordLlama is slow, and its loader goes to the network.
    locate = distribution("wordllama").locate_file
    tokenizer = str(locate("wordllama/tokenizers/l2_supercat_tokenizer_config.json"))
    weights = load_file(str(locate("wordllama/weights/l2_supercat_256.safetensors")))
    return Tokenizer.from_file(tokenizer).compile(), weights["embedding.weight"].astype(np.float32)
