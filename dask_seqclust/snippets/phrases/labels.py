"""Labels: phrases as the results spell them, each used once."""

from collections.abc import Iterable, Sequence

from dask_seqclust.snippets.phrases.net import LONGEST_PHRASE
from dask_seqclust.snippets.results import Settings
from dask_seqclust.snippets.words.meanings import stem_key
from dask_seqclust.snippets.words.text import Words
from dask_seqclust.snippets.words.tokens import words_in

SPELLINGS_READ = 7
# The positions at which a phrase starts, and its number of words.
Phrase = tuple[Sequence[int], int]


class Labeller:
    """Hands out the labels of one query."""

    def __init__(self, words: Words, settings: Settings) -> None:
        self._words = words
        self._stem = stem_key(next(iter(words.languages)))
        self._stop_labels = set(map(self._stems, settings.stop_labels))
        self._taken: set[str | bytes] = set()

    def first_free(self, phrases: Iterable[Phrase]) -> str | None:
        """Take the first phrase that is neither a stop label nor another cluster's label."""
        for starts, length in phrases:
            label = self._spell(starts, length).removesuffix("'s").removesuffix("’s")
            # One spelling may have a key in each language.
            names = label.lower(), self._words.key_ids[starts[0] : starts[0] + length].tobytes()
            is_stop_label = self._stop_labels and self._stems(label) in self._stop_labels
            if self._taken.isdisjoint(names) and not is_stop_label:
                self._taken.update(names)
                return label
        return None

    def _stems(self, label: str) -> tuple[str, ...]:
        return tuple(map(self._stem, words_in(label)))

    def _spell(self, starts: Sequence[int], length: int) -> str:
        """The commonest spelling that is short enough, or else the words without stop words."""
        spelling = self._words.spelling
        spelt = [spelling(start, length) for start in starts[:: len(starts) // SPELLINGS_READ + 1]]
        if short := [text for text in dict.fromkeys(spelt) if text.count(" ") < LONGEST_PHRASE]:
            return max(short, key=lambda text: (spelt.count(text), not text.isupper(), -len(text)))
        return " ".join(spelling(starts[0] + at) for at in range(length))
