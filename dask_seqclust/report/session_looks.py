"""Gives pages their looks: a colour and a texture that hold throughout a report."""

from collections import Counter
from collections.abc import Sequence
from itertools import product, zip_longest
from typing import NamedTuple

from dask_seqclust.report.page import INK, PALETTE
from dask_seqclust.sessions.profiles import Example
from dask_seqclust.sessions.results import Cluster


class Look(NamedTuple):
    colour: str
    hatch: str
    ink: str  # the colour of the texture


_LIGHT = ("#f0e442", "#56b4e9")
_COLOURS = (*PALETTE[:-1], "#332288")  # indigo, as black would swamp the plots
# Only about eight colours stay apart for the colour-blind, so textures tell further pages apart.
_HATCHES = (" ", "/", "|", ".", "\\")
LOOKS = tuple(
    Look(colour, hatch, INK if colour in _LIGHT else "#fff")
    for hatch, colour in product(_HATCHES, _COLOURS)
)
PLAIN = Look("#d9dee4", " ", INK)


def page_looks(clusters: Sequence[Cluster]) -> dict[str, Look]:
    """The clusters take turns to name their commonest page. Pages left over look `PLAIN`."""
    wishes = (_wishes(cluster) for cluster in clusters)
    pages = dict.fromkeys(
        page for turn in zip_longest(*wishes) for page in turn if page is not None
    )
    return dict(zip(pages, LOOKS, strict=False))


def commonest_pages(sample: Sequence[Example], width: int | None = None) -> list[str]:
    """The pages among the sessions' first `width`, those in the most sessions first."""
    held = Counter(page for session in sample for page in dict.fromkeys(session.pages[:width]))
    return [page for page, _ in held.most_common()]


def _wishes(cluster: Cluster) -> list[str]:
    return list(dict.fromkeys([*commonest_pages(cluster.profile.sample), *cluster.medoid]))
