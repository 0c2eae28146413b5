"""Whether the answers hold: true names, conversion by journey, an outage, and false alarms."""

import runpy
from pathlib import Path

import numpy as np
from harness import data_folder, table

import dask_seqclust as sc
from dask_seqclust.sessions.methods import METHODS

SHOP = runpy.run_path(str(Path(__file__).parents[2] / "tests" / "shop.py"))
shop_visits, GOAL = SHOP["shop_visits"], SHOP["GOAL"]
REAL = {
    "MSNBC": "sessions/msnbc990928.seq.gz",
    "Wikispeedia": "sessions/wikispeedia.txt.gz",
    "NASA log": "logs/nasa-1995-08-01.tsv.gz",
    "Blog log": "logs/blog-2015-access.log.gz",
}
HALVINGS, MOST_HALVED, DRAWS = 10, 20_000, 100


def on_real_traffic(data: Path) -> None:
    row = table(
        f"Default options. Alarms are for {HALVINGS} random halves assigned to the others' model",
        *("Data", "k", "Outliers (target under 2%)", "With a true name (80%)", "Alarms (5%)"),
    )
    for name, path in REAL.items():
        sessions, alarms = sc.read_sessions(data / path), 0
        result = sc.cluster_sessions(sessions)
        named = sum(cluster.size for cluster in result.clusters if cluster.name_rule)
        for seed in range(HALVINGS):
            drawn = np.random.default_rng(seed).permutation(len(sessions))[:MOST_HALVED]
            first, second = (sessions.select(np.sort(half)) for half in np.array_split(drawn, 2))
            alarms += bool(sc.cluster_sessions(first).model.assign(second).changes)
        shares = result.outliers.share, named / sum(result.model.sizes)
        row(name, len(result.clusters), *(f"{share:.1%}" for share in shares), alarms)


def on_the_shop() -> None:
    row = table(
        "A shop of 20,000 sessions whose journeys convert at 5%, 13%, 24% and 36%",
        *("Method", "Rates", "Worst error against the draw's own, points (target 1)"),
        *("The outage's first changes", f"Alarms in {DRAWS} draws (5)"),
    )
    visits, journeys = shop_visits(20_000)
    converts = np.array([GOAL in visit for visit in visits])
    true_rates = sorted(converts[journeys == journey].mean() for journey in range(4))
    for method in METHODS:
        result = sc.cluster_sessions(visits, goal=GOAL, method=method)
        rates = sorted(cluster.goal.rate for cluster in result.clusters)
        error = 100 * np.abs(np.subtract(rates, true_rates)).max() if len(rates) == 4 else "wrong k"
        outage = result.model.assign(shop_visits(2_000, 1, failing=0.5)[0]).changes[:2]
        draws = (shop_visits(2_000, seed)[0] for seed in range(2, DRAWS + 2))
        alarms = sum(bool(result.model.assign(draw).changes) for draw in draws)
        shown = ", ".join(f"{rate:.1%}" for rate in rates)
        row(method, shown, error, ", ".join(str(change.subject) for change in outage), alarms)


if __name__ == "__main__":
    on_the_shop()
    on_real_traffic(data_folder())
