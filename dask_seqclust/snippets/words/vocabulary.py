"""What each word counts as, given a language and the user's own words."""

import threading
from functools import cache, lru_cache

import numpy as np

from dask_seqclust.snippets.languages import ENGLISH, stop_words
from dask_seqclust.snippets.words.meanings import KeyByLanguage, stem_key
from dask_seqclust.snippets.words.numbering import Numbers, Spans
from dask_seqclust.snippets.words.tokens import SHORT_WORDS, normal_form

# No phrase crosses a break.
BREAK = ""
SLOTS = 1 << 18


@cache
def _stops_in(language: str) -> frozenset[str]:
    # Results in any language quote English.
    return stop_words(language) | stop_words(ENGLISH) | SHORT_WORDS


class Vocabulary:
    """Gives the keys of words in lower case. That of a stop word is None."""

    def __init__(
        self,
        key_in: KeyByLanguage,
        language: str,
        users_stops: frozenset[str],
        synonyms: tuple[tuple[str, str], ...],
    ) -> None:
        self._stops = _stops_in(language)
        self._stem, self._key = stem_key(language), (key := key_in(language))
        self._unwanted = {self._stem(normal_form(word)) for word in users_stops}
        self._counts_as = {key(normal_form(word)): key(normal_form(to)) for word, to in synonyms}
        # A word's digest and its key's hash, in the slot that the digest picks. The latest stays.
        self._known = np.zeros((SLOTS, 2), np.int64)
        self._lock = threading.Lock()

    def keys(self, forms: list[str]) -> list[str | None]:
        words = [form if form.isascii() and form.isalnum() else normal_form(form) for form in forms]
        key, stops = self._key, self._stops
        keys = [None if word in stops else key(word) or word for word in words]
        if self._counts_as:
            keys = [found and self._counts_as.get(found, found) for found in keys]
        if self._unwanted:  # as a break, the user's stop word stays out of the middle of a label
            stems = zip(map(self._stem, words), keys, strict=True)
            keys = [BREAK if stem in self._unwanted else found for stem, found in stems]
        return keys

    def hashes(self, forms: Spans) -> Numbers:
        """The hash of each word's key."""
        slots = forms.digests & (SLOTS - 1)
        with self._lock:
            known = self._known.take(slots, axis=0)
            new = np.flatnonzero(known[:, 0] != forms.digests)
            if len(new):
                unknown = forms[new]
                hashes = np.fromiter(map(hash, self.keys(unknown.strings())), np.int64, len(new))
                self._known[slots[new]] = known[new] = np.column_stack([unknown.digests, hashes])
        return known[:, 1]


vocabulary = lru_cache(16)(Vocabulary)
