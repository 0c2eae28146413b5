"""What each word counts as, given a language and the user's own words."""

from functools import lru_cache

from dask_seqclust.snippets.languages import ENGLISH, stop_words
from dask_seqclust.snippets.words.meanings import KeyByLanguage, stem_key
from dask_seqclust.snippets.words.tokens import is_too_short, normal_form

# No phrase crosses a break.
BREAK = ""
WORDS_REMEMBERED = 1 << 17


class Vocabulary(dict[str, str | None]):
    """From a word in lower case to its key, which is None for a stop word."""

    def __init__(
        self,
        key_in: KeyByLanguage,
        language: str,
        users_stops: frozenset[str],
        synonyms: tuple[tuple[str, str], ...],
    ) -> None:
        # Results in any language quote English.
        self._stops, self._stem = stop_words(language) | stop_words(ENGLISH), stem_key(language)
        self._key = key = key_in(language)
        self._unwanted = {self._stem(normal_form(word)) for word in users_stops}
        self._counts_as = {key(normal_form(word)): key(normal_form(to)) for word, to in synonyms}

    def __missing__(self, form: str) -> str | None:
        word = normal_form(form)
        # As a break, the user's stop word stays even out of the middle of a label.
        if self._unwanted and self._stem(word) in self._unwanted:
            found: str | None = BREAK
        elif word in self._stops or is_too_short(word):
            found = None
        else:
            key = self._key(word) or word
            found = self._counts_as.get(key, key)
        if len(self) >= WORDS_REMEMBERED:
            self.clear()
        self[form] = found
        return found


vocabulary = lru_cache(8)(Vocabulary)
