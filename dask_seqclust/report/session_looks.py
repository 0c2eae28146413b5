"""Gives pages their looks: a colour and a mark that hold throughout a report."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice, product, zip_longest
from typing import NamedTuple

from dask_seqclust.report.page import INK, PALETTE
from dask_seqclust.sessions.model.stored import StoredCluster, StoredModel
from dask_seqclust.sessions.results.findings import Findings


class Look(NamedTuple):
    colour: str
    mark: str | None
    ink: str  # the colour of the mark


_LIGHT = ("#e69f00", "#f0e442", "#56b4e9")
_COLOURS = (*PALETTE[:-1], "#332288")  # indigo, as black would swamp the plots
# Only about eight colours stay apart for the colour-blind, so marks tell further pages apart.
# Each is Bokeh's name for it, and the character that stands for it in text.
MARKS = {None: "", "circle": "●", "dash": "–", "x": "×", "cross": "+", "triangle": "▲"}
LOOKS = tuple(
    Look(colour, mark, INK if colour in _LIGHT else "#fff")
    for mark, colour in product(MARKS, _COLOURS)
)
_USUAL = 12
PLAIN = Look("#d9dee4", None, INK)


def page_looks(result: Findings) -> dict[str, Look]:
    """The clusters take turns to name their commonest page. Pages left over look `PLAIN`.

    The model's pages come first, so that they look the same in every report made with it.
    """
    wishes = [_wishes(result.model, cluster) for cluster in result.model.clusters]
    funnels = [page for goal in result.model.goals for page in goal.steps]
    seen = (commonest_pages(session.pages for session in p.sample) for p in result.profiles)
    pages = dict.fromkeys([*funnels, *_in_turns(wishes), *_in_turns(seen)])
    together = [wished[: len(_COLOURS)] for wished in wishes]
    looks: dict[str, Look] = {}
    free = list(LOOKS)
    for page in islice(pages, len(LOOKS)):
        # Pages that fill the same plot should differ in colour, and not only by their marks.
        beside = (other for group in together if page in group for other in group)
        clashes = Counter(looks[other].colour for other in beside if other in looks)
        costs = [clashes[look.colour] for look in free]
        looks[page] = free.pop(costs.index(min(costs)))
    return looks


def commonest_pages(sessions: Iterable[Sequence[str]]) -> list[str]:
    """Those in the most sessions first."""
    held = Counter(page for pages in sessions for page in dict.fromkeys(pages))
    return [page for page, _ in held.most_common()]


def _wishes(model: StoredModel, cluster: StoredCluster) -> list[str]:
    census, rule = model.census, cluster.name_rule
    usual = [census.pages[at] for at in census.usual[cluster.id]] if census else []
    return list(dict.fromkeys([*(rule.pages if rule else ()), *usual[:_USUAL], *cluster.medoid]))


def _in_turns(lists: Iterable[Sequence[str]]) -> list[str]:
    return [page for turn in zip_longest(*lists) for page in turn if page is not None]
