"""Finds the text that results repeat because of their site, and not because of their topic."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from dask_seqclust.snippets.results import Result
from dask_seqclust.snippets.words.numbering import ABSENT, Numbers, holders, listed, numbered
from dask_seqclust.snippets.words.text import FIELDS, SNIPPET, TITLE, Words

# So many words in a row, stop words apart, are not the same by chance.
PASSAGE = 4
# A few sites may quote one source, but many share only a notice. Without URLs it may be one site.
FEWEST_ON_ANY_SITES, FEWEST_WITHOUT_URLS = 5, 3
# A snippet with fewer words of its own is a copy, as of one story on several sites.
FEWEST_OWN_WORDS = 3
# A site's name is in few other results. A topic that ends some titles is in many.
MOST_HOLDERS_BY_SUFFIX = 1.5

_SEPARATORS = frozenset(["-", "_", "–", "—", "|", "｜", "·", "•", "»", "::"])
# The numbers of a passage's words are the digits of its digest.
_BASE = 0x9E3779B97F4A7C1


def boilerplate(words: Words, results: Sequence[Result]) -> Numbers:
    """At each position 0, or else the number of words in the footer or title suffix there."""
    hosts = [one.url.split("//", 1)[-1].partition("/")[0] for one in results]
    sites = np.fromiter(map(hash, hosts), np.int64, len(hosts))
    repeated = np.concatenate([_in_title_suffixes(words, sites), _in_passages(words, sites)])
    fields = words.tokens.fields[words.places[repeated]]
    sizes = np.zeros_like(words.places)
    sizes[repeated] = np.bincount(fields)[fields]
    return sizes


def _in_passages(words: Words, sites: Numbers) -> Numbers:
    """The positions at which a snippet repeats a passage of another, word for word."""
    read = np.flatnonzero((words.fields == SNIPPET) & (words.key_ids != ABSENT))
    owners, forms = words.owners[read], words.form_ids[read]
    begins = np.flatnonzero(owners[: 1 - PASSAGE] == owners[PASSAGE - 1 :])
    passages = forms[begins]
    for shift in range(1, PASSAGE):
        passages = passages * _BASE + forms[begins + shift]

    def covered(begins: Numbers) -> NDArray[np.bool_]:
        marks = np.zeros(len(read), bool)
        marks[begins[:, None] + np.arange(PASSAGE)] = True
        return marks

    times = holders(numbered(passages)[0], owners[begins])
    begins, passages, times = (row[times > 1] for row in (begins, passages, times))
    on_its_site = holders(numbered(passages ^ sites[owners[begins]])[0], owners[begins])
    has_url = sites[owners[begins]] != hash("")
    is_notice = times >= np.where(has_url, FEWEST_ON_ANY_SITES, FEWEST_WITHOUT_URLS)
    is_copy = np.bincount(owners, ~covered(begins))[owners[begins]] < FEWEST_OWN_WORDS
    return read[covered(begins[(has_url & (on_its_site > 1)) | (is_notice & ~is_copy)])]


def _in_title_suffixes(words: Words, sites: Numbers) -> Numbers:
    """The positions at which a title ends as another of its site does, after a dash or a bar."""
    tokens = words.tokens
    marks = np.flatnonzero(~tokens.is_word)
    marks = marks[tokens.fields[marks] % FIELDS == TITLE]
    separators = marks[listed(_SEPARATORS).find(tokens.spans[marks]) != ABSENT]
    last_separators = np.full(words.results + 1, len(tokens.fields))
    last_separators[tokens.fields[separators] // FIELDS] = separators
    is_word = (words.fields == TITLE) & (words.key_ids != ABSENT)
    found = np.flatnonzero(is_word & (words.places > last_separators[words.owners]))
    owners, keys = words.owners[found], words.key_ids[found]

    suffixes = sites.copy()
    np.add.at(suffixes, owners, tokens.spans.digests[words.places[found]])
    repeats = holders(numbered(suffixes[owners])[0], owners) > 1
    found, owners, keys = found[repeats], owners[repeats], keys[repeats]
    # It is a site's name if any of its words is.
    anywhere = words.spread[found]
    is_name = np.zeros(words.results, bool)
    is_name[owners[anywhere <= MOST_HOLDERS_BY_SUFFIX * holders(keys, owners)]] = True
    return found[is_name[owners]]
