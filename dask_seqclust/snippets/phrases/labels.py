"""Labels: phrases as the results spell them, each used once."""

from collections import Counter
from collections.abc import Iterable, Sequence

from dask_seqclust.snippets.phrases.net import LONGEST_PHRASE
from dask_seqclust.snippets.results import Settings
from dask_seqclust.snippets.words.meanings import stem_key
from dask_seqclust.snippets.words.text import Words
from dask_seqclust.snippets.words.tokens import words_in

SPELLINGS_READ = 25
# The positions at which a phrase starts, and its number of words.
Phrase = tuple[Sequence[int], int]


def is_short(label: str) -> bool:
    return len(label.split()) <= LONGEST_PHRASE


class Labeller:
    """Hands out the labels of one query."""

    def __init__(self, words: Words, settings: Settings) -> None:
        self._words = words
        self._stem = stem_key(next(iter(words.languages)))
        self._taken = set(map(self._stems, settings.stop_labels))

    def first_free(self, phrases: Iterable[Phrase]) -> str | None:
        """Take the first phrase that is neither a stop label nor another cluster's label."""
        for phrase in phrases:
            label = self._spell(*phrase).removesuffix("'s").removesuffix("’s")
            if (stems := self._stems(label)) not in self._taken:
                self._taken.add(stems)
                return label
        return None

    def _stems(self, label: str) -> tuple[str, ...]:
        return tuple(map(self._stem, words_in(label)))

    def _spell(self, starts: Sequence[int], length: int) -> str:
        """The commonest spelling that is short enough, or else the words without stop words."""
        spellings = Counter(
            self._words.spelling(start, length) for start in starts[:SPELLINGS_READ]
        )
        if short := [text for text in spellings if is_short(text)]:
            return max(short, key=lambda text: (spellings[text], not text.isupper(), -len(text)))
        return " ".join(self._words.spelling(starts[0] + at) for at in range(length))
