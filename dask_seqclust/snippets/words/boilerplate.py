"""Finds the text that results repeat because of their site, and not because of their topic."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from dask_seqclust.snippets.results import Result
from dask_seqclust.snippets.words.numbering import ABSENT, Numbers, holders, numbered
from dask_seqclust.snippets.words.text import FIELDS, SNIPPET, TITLE, Words

# So many words in a row, stop words apart, are not the same by chance.
PASSAGE = 4
# A few sites may quote one source, but many share only a notice. Without URLs it may be one site.
FEWEST_ON_ANY_SITES, FEWEST_WITHOUT_URLS = 5, 3
# A snippet with fewer words of its own is a copy, as of one story on several sites.
FEWEST_OWN_WORDS = 3
# A site's name is in few other results. A topic that ends some titles is in many.
MOST_HOLDERS_BY_SUFFIX = 1.5

# Chinese and Japanese titles have no spaces around their separators.
_BEFORE_SUFFIX = re.compile(r".+(?: [-–—·•»] | :: |[|｜]|[^\0-\u2e7f][-_])")
_BASE = 0x9E3779B97F4A7C1


def boilerplate(words: Words, results: Sequence[Result]) -> Numbers:
    """At each position 0, or else the number of words in the footer or title suffix there."""
    hosts = [one.url.split("://", 1)[-1].partition("/")[0] for one in results]
    repeated = _in_title_suffix(words, results, hosts)
    repeated[_in_passages(words, hosts)] = True
    fields = words.tokens.fields[words.places]
    return np.bincount(fields[repeated], minlength=len(words.tokens.field_ends))[fields] * repeated


def _in_passages(words: Words, hosts: list[str]) -> Numbers:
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
    # A result without a URL is on a site of its own.
    sites = np.array([hash(host or f"/{at}") for at, host in enumerate(hosts)], np.int64)
    on_its_site = holders(numbered(passages ^ sites[owners[begins]])[0], owners[begins])
    is_notice = times >= (FEWEST_ON_ANY_SITES if any(hosts) else FEWEST_WITHOUT_URLS)
    is_copy = np.bincount(owners, ~covered(begins))[owners[begins]] < FEWEST_OWN_WORDS
    return read[covered(begins[(on_its_site > 1) | (is_notice & ~is_copy)])]


def _in_title_suffix(
    words: Words, results: Sequence[Result], hosts: list[str]
) -> NDArray[np.bool_]:
    """Where a title ends as another of its site does, after a dash or a bar."""
    suffixes = [
        one.title[found.end() :] if (found := _BEFORE_SUFFIX.match(one.title)) else ""
        for one in results
    ]
    pairs = list(zip(hosts, suffixes, strict=True))
    times = Counter(pairs)
    lengths = np.array([len(pair[1]) if times[pair] > 1 else 0 for pair in pairs])
    starts = words.tokens.spans.starts
    title_ends = starts[words.tokens.field_ends[TITLE : -1 : len(FIELDS)]] - 1
    found = starts[words.places] >= (title_ends - lengths)[words.owners]
    found &= (words.fields == TITLE) & (words.key_ids != ABSENT)
    anywhere = holders(words.key_ids, words.owners)[found]
    in_suffix = holders(words.key_ids[found], words.owners[found])
    # It is a site's name if any of its words is.
    is_name = np.zeros(len(results), bool)
    is_name[words.owners[found][anywhere <= MOST_HOLDERS_BY_SUFFIX * in_suffix]] = True
    return np.asarray(found & is_name[words.owners])
