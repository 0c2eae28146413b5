"""The table of methods. A method takes one query's results, the query and the settings."""

from collections.abc import Callable, Sequence

from dask_seqclust.snippets.methods.comparison import cfwms, msrc, sstc, stc_gssn
from dask_seqclust.snippets.methods.link import ssnc_link
from dask_seqclust.snippets.methods.suffixes import ssnc, stc
from dask_seqclust.snippets.results import Clustering, Result, Settings

Method = Callable[[Sequence[Result], str, Settings], Clustering]

METHODS: dict[str, Method] = {
    "ssnc-link": ssnc_link,
    "ssnc": ssnc,
    "stc": stc,
    "stc-gssn": stc_gssn,
    "sstc": sstc,
    "msrc": msrc,
    "cfwms": cfwms,
}
DEFAULT_METHOD = "ssnc-link"
