"""A made-up shop: four journeys that convert at known rates, through one shared checkout."""

from dataclasses import replace
from random import Random

import numpy as np
import polars as pl

from dask_seqclust.sessions.collection import as_sessions

GOAL, ERROR = "/checkout/thank-you", "/payment-error"
FUNNEL = ["/cart", "/checkout", "/checkout/pay"]
RATES = [0.05, 0.13, 0.24, 0.36]
ROUTES = [
    ["/", "/blog", "/blog/trails", "/blog/packing", "/newsletter"],
    ["/", "/tents", "/tents/ridge", "/tents/dome", "/reviews"],
    ["/", "/search", "/boots", "/boots/walker", "/size-guide"],
    ["/sale", "/sale/jackets", "/jackets/shell", "/sale/packs", "/voucher"],
]
DETOURS = ["/", "/about", "/help", "/stores", "/search"]


def shop_visits(count, seed=0, failing=0.0):
    """Sessions, and the journey of each. So many payments are `failing`."""
    random = Random(seed)
    journeys = random.choices(range(4), [4, 3, 2, 2], k=count)
    visits = []
    for journey in journeys:
        pages = []
        for page in ROUTES[journey]:
            pages += [page] * (random.random() > 0.1)
            pages += [random.choice(DETOURS)] * (random.random() < 0.08)
        if random.random() < 2 * RATES[journey]:
            last = ERROR if random.random() < failing else GOAL
            given_up = [*FUNNEL[: random.randint(1, 3)], *["/help"] * random.randint(0, 1)]
            pages += [*FUNNEL, last] if random.random() < 0.5 else given_up
        visits.append(pages or ["/"])
    return visits, np.array(journeys)


def with_columns(visits, **columns):
    return replace(as_sessions(visits), facts=pl.DataFrame(columns))


def as_csv(path, visits, visitors=None, **columns):
    """An event table in which each session starts an hour after the last."""
    rows = (
        {
            "user_id": f"person-{at if visitors is None else visitors[at]}",
            "timestamp": 1_772_400_000 + 3600 * at + step,
            "page": page,
            **{name: values[at] for name, values in columns.items()},
        }
        for at, pages in enumerate(visits)
        for step, page in enumerate(pages)
    )
    pl.DataFrame(list(rows)).write_csv(path)
    return path
