"""What each word counts as, given a language and the user's own words."""

import threading
from functools import lru_cache

import numpy as np

from dask_seqclust.snippets.languages import ENGLISH, stop_words
from dask_seqclust.snippets.words.meanings import KeyByLanguage, stem_key
from dask_seqclust.snippets.words.numbering import Numbers, Spans
from dask_seqclust.snippets.words.tokens import SHORT_WORDS, normal_form

# No phrase crosses a break.
BREAK = ""
SLOTS = 1 << 18


class Vocabulary:
    """Gives the keys of words in lower case. That of a stop word is None."""

    def __init__(
        self,
        key_in: KeyByLanguage,
        language: str,
        users_stops: frozenset[str],
        synonyms: tuple[tuple[str, str], ...],
    ) -> None:
        # Results in any language quote English.
        self._stops = stop_words(language) | stop_words(ENGLISH) | SHORT_WORDS
        self._stem, self._key = stem_key(language), (key := key_in(language))
        self._unwanted = {self._stem(normal_form(word)) for word in users_stops}
        self._counts_as = {key(normal_form(word)): key(normal_form(to)) for word, to in synonyms}
        # A word's digest and its key's hash, in the slot that the digest picks. The latest stays.
        self._known = np.zeros((SLOTS, 2), np.int64)
        self._lock = threading.Lock()

    def key(self, form: str) -> str | None:
        word = form if form.isascii() and form.isalnum() else normal_form(form)
        # As a break, the user's stop word stays even out of the middle of a label.
        if self._unwanted and self._stem(word) in self._unwanted:
            return BREAK
        if word in self._stops:
            return None
        found = self._key(word) or word
        return self._counts_as.get(found, found)

    def hashes(self, forms: Spans) -> Numbers:
        """The hash of each word's key."""
        slots = forms.digests & (SLOTS - 1)
        with self._lock:
            known = self._known.take(slots, axis=0)
            new = np.flatnonzero(known[:, 0] != forms.digests)
            known[new, 0] = forms.digests[new]
            known[new, 1] = list(map(hash, map(self.key, forms[new].strings())))
            self._known[slots[new]] = known[new]
        return known[:, 1]


vocabulary = lru_cache(16)(Vocabulary)
