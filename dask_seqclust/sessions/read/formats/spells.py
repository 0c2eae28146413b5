"""A table with a row for each spell in a state, or for each person and period."""

from collections.abc import Sequence

import polars as pl

from dask_seqclust.errors import InputError
from dask_seqclust.files.chunks import Chunk
from dask_seqclust.files.columns import listed, matching
from dask_seqclust.files.tables import DAMAGED
from dask_seqclust.sessions.read.account import Ledger
from dask_seqclust.sessions.read.fields import columns, periods
from dask_seqclust.sessions.read.fields.column_names import STUDY_NAMES
from dask_seqclust.sessions.read.fields.timelines import SpellRows, fill_periods
from dask_seqclust.sessions.read.fields.times import MONTHS, code
from dask_seqclust.sessions.read.formats.opening import Opening
from dask_seqclust.sessions.read.layout import Layout
from dask_seqclust.sessions.read.options import Options

_WHOLE = "-?[0-9]{1,6}"
_BOUND = rf"^({_WHOLE}|[0-9]{{4}}-[0-9]{{2}}(-[0-9]{{2}}([ T]00:00:00(\.0+)?)?)?)$"
_PERIOD = rf"{_BOUND}|^(\pL+[-/_. ]?)?[0-9]{{1,4}}([-/_. ]?\pL*[0-9]{{1,4}})?$"
_PERIOD += rf"|(?i)^({'|'.join(MONTHS)})\pL*$"
_MOST_STATES = 50
_UNITS = (
    "spell",
    "ep",
    "t",
    "time",
    "date",
    "period",
    "wave",
    "year",
    "age",
    "month",
    "week",
    "day",
)
_BEGINS, _ENDS = (
    [*words, *(name for word in words for unit in _UNITS for name in (word + unit, unit + word))]
    for words in (STUDY_NAMES["begin"], STUDY_NAMES["end"])
)
# These names also number the steps of a web session.
_STEPS = ("time", "step", "position", "date", "order", "visit")
_PERIODS = [
    *STUDY_NAMES["period"],
    *(unit + word for unit in _UNITS[3:] for word in ("number", "no", "index", "point")),
    *("syear", "survey_year", "semester", "term", "season", "round", "sweep", "cycle", *_STEPS),
]


def recognise(opening: Opening) -> Layout | None:
    table, options = opening.table, opening.options
    if not table.headed or options.events:
        return None
    sample = table.sample.select(pl.col(pl.String))
    named = columns.named_roles(sample.columns)
    of_visits = named.keys() & {"session", "visitor"}
    pages = named.keys() & {"page", "request"} or ("event" in named and of_visits)
    if pages and not options.page_column:
        return None
    roles = _timing(sample, options)
    ids = columns.id_columns(sample.columns, opening.name, options)
    person = [*ids.get("session", ()), *ids.get("visitor", ())]
    person += matching(STUDY_NAMES["person"], sample.columns)
    person = [name for name in person if name not in columns.ROW_NUMBERS] or sample.columns[:1]
    if not roles or (person[0],) in roles.values():
        return None
    roles["session"] = (person[0],)
    if roles.keys() == {"period", "session"} and not options.time_column:
        roles["period"] = (_shared_period(sample, person[0], roles["period"][0]),)
    states = _state_columns(sample, roles, options)
    called_states = bool(states and matching(STUDY_NAMES["state"], states))
    counted = matching(_STEPS, roles.get("period", ()))
    of_events = counted and of_visits and not called_states
    if not states or of_events or not _one_state_at_a_time(sample, roles):
        return None
    if len(states) > 1:
        raise InputError(
            f"{opening.name}: the state could be in any of {listed(states)}; "
            "choose with --page-column"
        )
    return table.laid_out(
        format="a row a period" if "period" in roles else "a row a spell",
        roles=roles | {"state": (states[0],)},
        ready=_read_spells,
        join=fill_periods,
        states=True,
    )


def _timing(sample: pl.DataFrame, options: Options) -> columns.Roles:
    """The columns that say when: a spell's bounds or its length, or else a period."""

    def holding(names: Sequence[str], pattern: str) -> tuple[str, ...]:
        for name in matching(names, sample.columns):
            cells = sample.select(periods.state(code(pl.col(name)))).to_series().drop_nulls()
            if cells.str.contains(pattern).sum() > 0.9 * len(cells):
                return (name,)
        return ()

    given = [options.time_column] if options.time_column else None
    begin = holding(given or _BEGINS, _BOUND)
    end, length = holding(_ENDS, _BOUND), holding(STUDY_NAMES["length"], f"^{_WHOLE}$")
    if begin and (end or length):
        return {"begin": begin, "end": end} if end else {"begin": begin, "length": length}
    clocked = columns.named_roles(sample.columns).get("time")
    if not given and clocked and not holding([clocked], _PERIOD):
        return {}
    if period := holding(given or _PERIODS, _PERIOD):
        month = holding(["month"], "^(0?[1-9]|1[0-2])$") if matching(["year"], period) else ()
        return {"period": period, "month": month} if month else {"period": period}
    return {"length": length} if length and matching(STUDY_NAMES["state"], sample.columns) else {}


def _shared_period(sample: pl.DataFrame, person: str, period: str) -> str:
    """A panel shares its years and a cohort its ages, so the one with fewer values is meant."""
    clocks = [
        name
        for name in matching(["wave", "year", "age"], sample.columns)
        if sample.n_unique([person, name]) == len(sample)
        and sample[name].str.contains(_BOUND).fill_null(False).all()
    ]
    return min(period, *clocks, key=lambda n: sample[n].n_unique()) if period in clocks else period


def _state_columns(sample: pl.DataFrame, roles: columns.Roles, options: Options) -> list[str]:
    """The column that is called so, or else all those of a few values that change over a life."""
    others = [name for name in sample.columns if (name,) not in roles.values()]
    if options.page_column:
        return matching([options.page_column], others)[:1]
    clocks = matching([*_PERIODS, *STUDY_NAMES["length"], "index", "spell"], others)
    others = [name for name in others if name not in (*clocks, *columns.ROW_NUMBERS)]
    person = roles["session"][0]
    changing = others
    if sample[person].is_duplicated().any():
        changing = [n for n in others if sample.n_unique([person, n]) > sample[person].n_unique()]
    few = [name for name in changing if sample[name].n_unique() <= _MOST_STATES]
    called = matching(STUDY_NAMES["state"], changing or others)
    return called[:1] or few


def _one_state_at_a_time(sample: pl.DataFrame, roles: columns.Roles) -> bool:
    """A study observes everyone in the same periods, and once in each. Events fall anywhere."""
    if "period" not in roles:
        return True
    person, when = roles["session"][0], [*roles["period"], *roles.get("month", ())]
    observed = sample.n_unique([person, *when])
    dense = 4 * observed >= sample[person].n_unique() * sample.n_unique(when)
    return dense and observed > 0.9 * len(sample)


def _read_spells(layout: Layout, options: Options, chunk: Chunk) -> tuple[SpellRows, Ledger]:
    rows, ledger = layout.rows(chunk)
    rows = ledger.reject(rows, "it has more cells than the header", pl.col(DAMAGED))
    rows = ledger.drop(rows, "no session", pl.col("session").is_null())
    if "month" in rows:
        rows = rows.with_columns(period=pl.format("{}-{}", "period", pl.col("month").str.zfill(2)))
    timing = [role for role in ("period", "begin", "end", "length") if role in rows]
    for role in timing:
        fits = pl.col(role).str.contains(_PERIOD if role == "period" else _BOUND).fill_null(False)
        rows = ledger.reject(rows, f"its {role} is missing or not understood", ~fits)
    bounds = pl.col(timing).str.replace(r"[ T]00:00:00(\.0+)?$", "")
    spells = rows.select("session", bounds, periods.state(pl.col("state")).alias("state"))
    facts = layout.facts(rows).drop(*timing, "state", "month", strict=False)
    people = facts.group_by("session", maintain_order=True).first(ignore_nulls=True)
    return SpellRows(layout.name, spells, people), ledger
