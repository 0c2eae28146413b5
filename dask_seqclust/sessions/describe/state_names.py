"""Names for clusters of state sequences, which speak of states and of how long they last."""

import re
from collections.abc import Sequence
from datetime import datetime
from itertools import groupby, pairwise, product

import numpy as np

from dask_seqclust.sessions.collection import Sessions
from dask_seqclust.sessions.describe.names import told_apart
from dask_seqclust.sessions.describe.rules import Grouped, NameRule
from dask_seqclust.sessions.occurrences import first_place, owners
from dask_seqclust.sessions.ragged import Floats, Ragged
from dask_seqclust.sessions.wording import either, shorten

PERIOD = "period"
_DAYS = {"day": (1, 1), "week": (7, 7), "month": (28, 31), "quarter": (89, 92), "year": (365, 366)}
_DATES = (
    *("%Y", "%Y %m", "%m %Y", "%Y%m", "%Ym%m", "%Y %m %d", "%Y %m %d %H %M %S"),
    *("%b %y", "%b %Y", "%B %y", "%B %Y", "%Y %b", "%b%y", "%b%Y"),
)
_COUNTED = re.compile(rf"(?:.* )?(age|{'|'.join(_DAYS)}) ?(\d+)")
# A duration is "about" its median if the middle half of the members are within this share of it.
_ABOUT = 0.35
_MOST_OF_THE_TIME = 2 / 3
_TIMED_STEPS = 2  # more would make a name too long


def period_unit(labels: Sequence[str]) -> str:
    """What a period is, if the labels count such units one by one: `Jul.93`, `1994`, `age_15`."""
    words = [" ".join(re.findall(r"[^\W_]+", label.lower())) for label in labels]
    if len(words) < 2:
        return PERIOD
    counts = [found for word in words if (found := _COUNTED.fullmatch(word))]
    if len(counts) == len(words) and all(int(b[2]) - int(a[2]) == 1 for a, b in pairwise(counts)):
        return counts[0][1].replace("age", "year")
    # A quarter is read as its last month, and a date may follow a stem, as in `job_1994`.
    words = [re.sub(r" ?q([1-4])$", lambda q: f" {3 * int(q[1])}", word) for word in words]
    for spelt, form in product((words, [re.sub(r"^\D+", "", word) for word in words]), _DATES):
        try:
            dates = [datetime.strptime(word, form) for word in spelt]
        except ValueError:
            continue
        steps = [(later - date).days for date, later in pairwise(dates)]
        for unit, (least, most) in _DAYS.items():
            if least <= min(steps) and max(steps) <= most and 1500 < dates[0].year < 2200:
                return unit
    return PERIOD


def name_by_states(rules: Sequence[NameRule | None], grouped: Grouped) -> list[str]:
    """A different name for each cluster: its rule in words, or else that it is mixed."""
    sessions, insides = grouped.sessions, (grouped.sides(at)[0] for at in range(len(rules)))
    return told_apart(
        [
            word_rule(sessions, weights, rule) if rule else word_mixed(sessions, weights)
            for rule, weights in zip(rules, insides, strict=True)
        ]
    )


def word_rule(sessions: Sessions, weights: Floats, rule: NameRule) -> str:
    """With the durations among those that fit it. `weights` are 0 outside the cluster."""
    distinct, codes = sessions.distinct, [sessions.pages.index(state) for state in rule.pages]
    rows = np.flatnonzero(rule.fitting(sessions) & (weights > 0))
    members, unit = distinct.take(rows), period_unit(sessions.periods or ())
    # A step is a state of a path, or a whole list.
    steps = [[code] for code, _ in groupby(codes)] if rule.kind == "path" else [codes]
    words = [either([_spoken(sessions.pages[code]) for code in step]) for step in steps]
    for at, times in enumerate(_times_in_steps(members, steps)[:_TIMED_STEPS]):
        words[at] += f" {_lasting(times, weights[rows], members, unit)}"
    name = ", then ".join(words)
    return name[0].upper() + name[1:]


def word_mixed(sessions: Sessions, weights: Floats) -> str:
    """For a cluster without a rule: where most of its time goes."""
    if not weights.any():
        return "Mixed"
    distinct, unit = sessions.distinct, period_unit(sessions.periods or ())
    times = np.bincount(distinct.codes, np.repeat(weights / weights.sum(), distinct.lengths))
    longest = np.argsort(-times, kind="stable")
    named = longest[: 1 if times[longest[0]] >= _MOST_OF_THE_TIME * times.sum() else 2]
    spent = [
        f"{_span(times[at], times[at], unit)} in {_spoken(sessions.pages[at])}"
        for at in named
        if times[at]
    ]
    return f"Mixed: on average {' and '.join(spent)}"


def _spoken(state: str) -> str:
    """A bare number would be read as part of the duration."""
    return f"state {shorten(state, 40)}" if not re.search(r"[^\W\d]", state) else shorten(state, 40)


def _times_in_steps(members: Ragged, steps: Sequence[Sequence[int]]) -> list[Floats]:
    """A state's periods count for its step from where that is reached, until its next step."""
    owner, places = owners(members), np.arange(len(members.codes))
    step_of, cursors = np.full(len(places), -1), members.offsets[:-1]
    for at, codes in enumerate(steps):
        wanted = np.isin(members.codes, codes)
        cursors = first_place(members, wanted, cursors)
        step_of[wanted & (places >= cursors[owner])] = at
    times = (np.bincount(owner, step_of == at, len(members)) for at in range(len(steps)))
    return [time.astype(np.float64) for time in times]


def _lasting(times: Floats, weights: Floats, members: Ragged, unit: str) -> str:
    if weights[times == members.lengths].sum() >= 0.75 * weights.sum():
        return "throughout"
    low, median, high = np.quantile(
        times, [0.25, 0.5, 0.75], method="inverted_cdf", weights=weights
    )
    if max(median - low, high - median) <= max(_ABOUT * median, 1):
        return f"for about {_span(median, median, unit)}"
    return f"for {_span(low, high, unit)}"


def _span(low: float, high: float, unit: str) -> str:
    """Whole periods; but from two years on, months are told as years and half years."""
    if unit == "month" and low >= 24:
        low, high, unit = round(low / 6) / 2, round(high / 6) / 2, "year"
    else:
        low, high = (round(end, 1 if end < 1 else 0) for end in (low, high))
    amount = f"{low:,g} to {high:,g}" if low < high else f"{high:,g}"
    return f"{amount} {unit}" if high == 1 else f"{amount} {unit}s"
