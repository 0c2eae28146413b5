"""Labels: phrases as the results spell them, each used once."""

from collections import Counter
from collections.abc import Iterable

from dask_seqclust.snippets.net import LONGEST_PHRASE, Node
from dask_seqclust.snippets.results import Settings
from dask_seqclust.snippets.text import Words, words_in


class Labeller:
    """Hands out the labels of one query."""

    def __init__(self, words: Words, settings: Settings) -> None:
        self._words = words
        self._taken = {tuple(words_in(label)) for label in settings.stop_labels}

    def first_free(self, phrases: Iterable[Node]) -> str | None:
        """Take the first phrase that is neither a stop label nor another cluster's label."""
        for node in phrases:
            label = self._spell(node)
            if (words := tuple(words_in(label))) not in self._taken:
                self._taken.add(words)
                return label
        return None

    def _spell(self, node: Node) -> str:
        length = min(len(node.phrase), LONGEST_PHRASE)
        spellings = Counter(self._words.spelling(start, length) for start in node.starts)
        short = [text for text in spellings if len(text.split()) <= LONGEST_PHRASE]
        if short:
            return max(short, key=spellings.__getitem__)
        return " ".join(self._words.spelling(node.starts[0] + at) for at in range(length))
