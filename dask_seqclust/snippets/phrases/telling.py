"""Finds, for groups of results, the phrases that tell each from the others."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dask_seqclust.runtime.jit import inner
from dask_seqclust.snippets.kernels import ShortKernel
from dask_seqclust.snippets.phrases.labels import Phrase
from dask_seqclust.snippets.phrases.net import LONGEST_PHRASE
from dask_seqclust.snippets.words.numbering import ABSENT, Numbers, extended, holders, numbered
from dask_seqclust.snippets.words.text import TITLE, URL, Words

# What a label is worth by its number of words: a name says more than a word, a sentence no more.
BY_LENGTH = (0.0, 1.0, 1.8, 2.1, 2.1, 2.0)
# What is left of its worth after each flaw.
FLAWED = 0.3
# ... and if it is never in a title, or never has capitals.
PLAIN = 0.75
# ... and if only one of the group has it. Such a phrase is the last resort.
UNSHARED = 1e-4
# A phrase with the same word beside it more often than this is a fragment.
FRAGMENT = 0.7


class _Traits(NamedTuple):
    """What makes a good label, at each position of the words."""

    keys: Numbers
    places: Numbers
    characters: Numbers
    weights: NDArray[np.float64]
    in_query: NDArray[np.bool_]
    in_title: NDArray[np.bool_]
    is_number: NDArray[np.bool_]
    has_capital: NDArray[np.bool_]


class PhraseFinder:
    """The places of the phrases that may be labels, group by group: the suffix net, in arrays.

    `weights` says how telling the word at each position is, and `groups` has each result's group.
    """

    def __init__(self, words: Words, weights: NDArray[np.float64], groups: Numbers) -> None:
        starts, lengths, digests, forms = _phrases(words, weights, groups)
        owners = words.owners[starts]
        groups = groups[owners]
        phrases, firsts = numbered(digests)
        self.size = len(firsts), int(np.count_nonzero(lengths[firsts] == 1))
        # A candidate is a phrase within one group.
        candidates, _ = numbered(groups << 32 | phrases)
        times, inside = np.bincount(candidates)[candidates], holders(candidates, owners)
        _mark_fragments(lengths, times, forms)
        mean_forms = np.bincount(candidates, forms)[candidates] / times
        # Many of the group have it, and few others.
        telling = np.where(inside > 1, inside**2, UNSHARED) / holders(phrases, owners)
        self._merits = mean_forms * telling
        self._bounds = np.searchsorted(groups, np.arange(words.results + 2)).tolist()
        self._starts, self._lengths, self._candidates = starts, lengths, candidates

    def best_first(self, group: int) -> Iterator[Phrase]:
        """A group's phrases, each with only its places in that group."""
        own = slice(self._bounds[group], self._bounds[group + 1])
        merits, candidates = self._merits[own].copy(), self._candidates[own]
        while len(merits) and merits[best := merits.argmax()]:
            same = candidates == candidates[best]
            yield self._starts[own][same].tolist(), int(self._lengths[own][best])
            merits[same] = 0


def _phrases(
    words: Words, weights: NDArray[np.float64], groups: Numbers
) -> tuple[Numbers, Numbers, Numbers, NDArray[np.float64]]:
    tokens, places = words.tokens, words.places
    # A word of a single result is a last resort, and one member's supply enough of those.
    is_first = np.zeros(words.results, bool)
    is_first[numbered(groups)[1]] = True
    is_read = (words.spread > 1) | is_first[words.owners]
    keys = np.where(is_read & (words.fields != URL), words.key_ids, ABSENT)
    order = np.flatnonzero(keys != ABSENT)
    order = order[groups[words.owners[order]].argsort(kind="stable")]
    traits = _Traits(
        keys,
        places,
        (tokens.spans.ends - tokens.spans.starts)[places],
        weights,
        words.in_query,
        words.fields == TITLE,
        tokens.is_number[places],
        tokens.has_capital[places],
    )
    query_keys = len(set(words.key_ids[words.in_query].tolist()))
    starts, lengths, digests = np.empty((3, LONGEST_PHRASE * len(order)), np.int64)
    forms = np.empty(len(starts))
    count = _list_phrases(traits, order, query_keys, starts, lengths, digests, forms)
    return starts[:count], lengths[:count], digests[:count], forms[:count]


@ShortKernel
def _list_phrases(
    traits: _Traits,
    order: Numbers,
    query_keys: int,
    starts: Numbers,
    lengths: Numbers,
    digests: Numbers,
    forms: NDArray[np.float64],
) -> int:
    count = 0
    for start in order:
        digest = 0
        for length in range(1, LONGEST_PHRASE + 1):
            if traits.keys[start + length - 1] == ABSENT:
                break
            digest = extended(digest, traits.keys[start + length - 1])
            starts[count], lengths[count], digests[count] = start, length, digest
            forms[count] = _form(traits, start, length, query_keys)
            count += 1
    return count


@inner
def _form(traits: _Traits, start: int, length: int, query_keys: int) -> float:
    """From 0 for a phrase that cannot be a label, up to the worth of a whole name."""
    own, numbers, capitals, weight = 0, 0, 0, 0.0
    for at in range(start, start + length):
        numbers += traits.is_number[at]
        if not traits.in_query[at]:
            own, capitals, weight = (
                own + 1,
                capitals + traits.has_capital[at],
                weight + traits.weights[at],
            )
    last = start + length - 1
    with_stop_words = traits.places[last] - traits.places[start] + 1
    if own == 0 or numbers == length or with_stop_words > LONGEST_PHRASE:
        return 0.0
    # However long the query, it counts as one word.
    form = BY_LENGTH[min(length, own + 1)] * (weight / own) ** 2
    form *= (1.0 if traits.in_title[start] else PLAIN) * (PLAIN + (1 - PLAIN) * capitals / own)
    if 0 < length - own < query_keys:
        form *= FLAWED
    if length == 1 and traits.characters[start] == 1:
        form *= FLAWED**2
    # "Apollo 13" is a name, but not "costs 13".
    if traits.is_number[last] and not (traits.has_capital[last - 1] or traits.in_query[last - 1]):
        form *= FLAWED
    return float(form)


@ShortKernel
def _mark_fragments(lengths: Numbers, times: Numbers, forms: NDArray[np.float64]) -> None:
    """A phrase's list has its prefix just before it, and its suffix in the next position's list."""
    following = len(lengths)
    for at in range(len(lengths) - 1, -1, -1):
        if lengths[at] == 1:
            following = at
        elif times[at] > 1:
            for part in (at - 1, following + lengths[at] - 2):
                if times[at] > FRAGMENT * times[part]:
                    forms[part] *= FLAWED
