"""Made-up sessions: planted journeys with their true labels, and a shop's access log."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from random import Random

import numpy as np

from dask_seqclust.sessions.ragged import Indices


def planted_journeys(
    sessions: int = 2000,
    journeys: int = 5,
    seed: int = 0,
    *,
    length: tuple[int, int] = (6, 10),
    skip: float = 0.1,
    noise: float = 0.1,
    shared: float = 0.2,
    imbalance: float = 1.0,
    strays: float = 0.0,
) -> tuple[list[list[str]], Indices]:
    """Sessions that follow known journeys loosely, and the journey that each one follows.

    Parameters
    ----------
    length
        The fewest and the most pages in a journey.
    skip, noise
        The chance, at each step, that it is left out, and that a random page follows it.
    shared
        The share of each journey's pages that comes from a pool common to all of them.
    imbalance
        How many times as common the first journey is as the last.
    strays
        The share of sessions that wander at random. Their label is -1.
    """
    random = Random(seed)
    common = [f"/common/{page}" for page in range(length[1])]
    routes = []
    for journey in range(journeys):
        steps = random.randint(*length)
        route = random.sample(common, round(shared * steps))
        route += [f"/journey-{journey}/{page}" for page in range(steps - len(route))]
        routes.append(random.sample(route, steps))
    site = sorted({page for route in routes for page in route})
    site += [f"/other/{page}" for page in range(len(site))]
    shares = np.geomspace(imbalance, 1, journeys)
    chances = [strays, *(1 - strays) * shares / shares.sum()]
    labels = random.choices(range(-1, journeys), chances, k=sessions)
    visits = [
        _follow(routes[label], site, skip, noise, random)
        if label >= 0
        else random.choices(site, k=random.randint(*length))
        for label in labels
    ]
    return visits, np.array(labels, np.int64)


def _follow(
    route: Sequence[str], detours: Sequence[str], skip: float, noise: float, random: Random
) -> list[str]:
    pages = []
    for page in route:
        if random.random() >= skip:
            pages.append(page)
        if random.random() < noise:
            pages.append(random.choice(detours))
    return pages or [route[0]]


@dataclass(frozen=True)
class _Habit:
    """A kind of visit: how common it is in each week, and how often it ends in a sale."""

    route: str
    weekly_visits: tuple[int, int]
    buys: float = 0.0


_HABITS = (
    _Habit("/ /tents /tents/ridge-two /tents/dome-four /tents/compare /reviews", (260, 240), 0.2),
    _Habit("/ /search /boots /boots/fell-walker /size-guide /stockists", (200, 190), 0.3),
    _Habit("/sale /sale/jackets /jackets/storm-shell /sale/packs /voucher", (40, 260), 0.45),
    _Habit("/blog /blog/winter-camping /blog/packing-list /blog/trails /newsletter", (140, 130)),
    _Habit("/ /login /account /account/orders /account/tracking", (110, 120)),
    _Habit("/help /help/delivery /help/returns /help/returns/label /contact", (60, 80)),
)
_CHECKOUT = ("/cart", "/checkout", "/checkout/thank-you")
_DETOURS = ("/", "/about", "/search", "/sale", "/cart", "/help", "/gift-cards", "/stores")
_BROWSERS = (
    "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0",
    "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) "
    "Chrome/138.0.0.0 Safari/537.36",
    "Mozilla/5.0 (iPhone; CPU iPhone OS 18_5 like Mac OS X) AppleWebKit/605.1.15 "
    "(KHTML, like Gecko) Version/18.5 Mobile/15E148 Safari/604.1",
)
_ROBOT = "Mozilla/5.0 (compatible; ExampleBot/1.0; +https://example.com/bot)"
_FIRST_DAY = datetime(2026, 3, 2, tzinfo=UTC)
_BOUNCE_CHANCE = 0.15


def write_sample(folder: Path) -> Path:
    """Write two weeks of an outdoor shop's log: six kinds of visit, bounces, assets and a robot."""
    random = Random(0)
    requests = []
    for visitor, (week, pages, agent) in enumerate(_shop_visits(random)):
        address = f"2001:db8::{visitor + 1:x}"  # a range reserved for examples
        time = _FIRST_DAY + timedelta(
            weeks=week, days=random.randrange(7), hours=random.triangular(5, 23, 19)
        )
        for path in [pages[0], "/static/shop.css", *pages[1:]]:
            line = (
                f'{address} - - [{time:%d}/Mar/{time:%Y:%H:%M:%S %z}] "GET {path} HTTP/1.1" '
                f'200 {random.randint(2_000, 40_000)} "-" "{agent}"\n'
            )
            requests.append((time, line))
            time += timedelta(seconds=random.randint(4, 70))
    folder.mkdir(parents=True, exist_ok=True)
    log = folder / "shop-access.log"
    log.write_text("".join(line for _, line in sorted(requests)), encoding="utf-8")
    return log


def _shop_visits(random: Random) -> Iterator[tuple[int, list[str], str]]:
    """The week, the pages and the user agent of each visit."""
    for habit in _HABITS:
        route = habit.route.split()
        for week, visits in enumerate(habit.weekly_visits):
            yield week, route, _ROBOT
            for _ in range(visits):
                pages = _follow(route, _DETOURS, skip=0.12, noise=0.08, random=random)
                if random.random() < _BOUNCE_CHANCE:
                    pages = pages[:1]
                elif random.random() < habit.buys:
                    pages += _CHECKOUT
                yield week, pages, random.choice(_BROWSERS)
