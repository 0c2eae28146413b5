"""A table with a column for each step, as TraMineR and Sequenzo take sequences."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise

import polars as pl

from dask_seqclust.errors import InputError
from dask_seqclust.files.chunks import Chunk
from dask_seqclust.files.columns import matching, plain
from dask_seqclust.files.tables import DAMAGED, Delimited
from dask_seqclust.sessions.collection import MISSING_STATE
from dask_seqclust.sessions.read.account import Ledger
from dask_seqclust.sessions.read.batches import SessionBatch
from dask_seqclust.sessions.read.fields import columns, periods
from dask_seqclust.sessions.read.fields.column_names import ID_NAMES, STUDY_NAMES
from dask_seqclust.sessions.read.formats.opening import Opening
from dask_seqclust.sessions.read.layout import Layout
from dask_seqclust.sessions.read.options import Options

_STEP = r"(t|v|x|step|time|pos|position|state|period|wave|week|month|year|age|day)[ _.]?#|.*@.*"
_MOST_NUMBERED_STATES = 30


def recognise(opening: Opening) -> Layout | None:
    """The layout, if the header is like "id,sex,T1,T2,T3"."""
    table, options = opening.table, opening.options
    runs = _runs(table.columns)
    if options.page_column:
        runs = _named_run(options.page_column, runs, table.columns)
    elif runs and _holds_events(table.data, table.columns, runs[0]):
        return None
    if not runs or options.time_column or options.format in ("log", "sequences"):
        return None
    ids = columns.id_columns(table.columns, opening.name, options)
    if not options.page_column and not _is_header(opening, runs[0], bool(ids)):
        return None
    steps = _only_channel(runs, table.sample, opening.name)
    # A frame of floats is read as the file that it would be saved to.
    decimal = ".0" if table.floats.issuperset(steps) else ""
    return table.laid_out(
        format="a column a step",
        ready=partial(_read_steps, decimal),
        roles=ids,
        steps=steps,
        states=True,
    )


def _read_steps(
    decimal: str, layout: Layout, options: Options, chunk: Chunk
) -> tuple[SessionBatch, Ledger]:
    rows, ledger = layout.rows(chunk)
    rows = ledger.reject(rows, "it has more cells than the header", pl.col(DAMAGED))
    cells = [periods.state(pl.col("steps").struct[at]) for at in range(len(layout.steps))]
    length = pl.max_horizontal(cell.is_not_null() * at for at, cell in enumerate(cells, 1))
    rows = rows.with_columns(pages=pl.concat_list(cells).list.head(length))
    rows = ledger.drop(rows, "no page", pl.col("pages").list.len() == 0)
    states = rows["pages"].list.eval(pl.element().fill_null(MISSING_STATE))
    batch = SessionBatch.of_lists(states, layout.facts(rows))
    names = pl.Series(batch.names, dtype=pl.String).str.replace("^(-?[0-9]+)$", "${1}" + decimal)
    return replace(batch, names=names.to_list(), periods=layout.steps), ledger


def _runs(names: Sequence[str]) -> list[tuple[str, ...]]:
    """The columns of each series of labels, in order of time. The longest series comes first."""
    series = defaultdict(list)
    for name in names:
        if not re.search(r"^column \d+$|^Unnamed: \d+$| \(\d+\)$|\d{9}", name):
            series[re.sub(r"^([^#@]*)[-+]#$", r"\1#", periods.series_of(name))].append(name)
    if "#-#" in series:  # the last band of ages is open
        series["#-#"] += series.pop("#+", [])
    runs = (run for shared, run in series.items() if len(run) > 1 and re.search("[#@]", shared))
    return sorted((periods.in_order(_without_year(run)) for run in runs), key=len, reverse=True)


def _without_year(run: list[str]) -> list[str]:
    """A lone `age_2020` beside `age_15` and `age_16` is a covariate."""
    small = [name for name in run if not re.search(r"\d{4}", name)]
    years = [name for name in run if re.search(r"(?<!\d)(19|20)\d\d(?!\d)", name)]
    return small if len(years) == 1 and len(small) == len(run) - 1 > 1 else run


def _named_run(
    wanted: str, runs: Sequence[tuple[str, ...]], names: Sequence[str]
) -> list[tuple[str, ...]]:
    """A series by the word in its labels, or any columns as "first..last"."""
    first, _, last = wanted.partition("..")
    for among in (*runs, names):
        if first in among and last in among[among.index(first) :]:
            return [tuple(among[among.index(first) : among.index(last) + 1])]
    return [run for run in runs if _word(run) == plain(wanted) and wanted not in names]


def _word(run: Sequence[str]) -> str:
    return plain(periods.series_of(run[0]))


def _holds_events(rows: pl.DataFrame, names: Sequence[str], run: Sequence[str]) -> bool:
    """Exports of events number their custom columns too: dimension1, prop2."""
    roles = columns.named_roles([name for name in names if name not in run])
    owner = roles.get("session") or roles.get("visitor")
    if owner and "time" in roles and rows[owner].is_duplicated().any():
        return True
    ids = matching([*ID_NAMES["session"], *STUDY_NAMES["person"]], names)
    person = owner or roles.get("client") or next(iter(ids), None)
    a_row_each = person and rows[person].is_unique().all()
    if a_row_each and not roles.keys() & {"page", "request"} and _share_states(rows.select(run)):
        return False
    if roles.keys() & {"page", "request", "event", "activity"}:
        return bool(roles.keys() & {"time", "date", "session"})
    short = 2 * len(run) < len(names) and not re.fullmatch(_STEP, periods.series_of(run[0]))
    return short and ("time" in roles or len(run) < 3)


def _share_states(cells: pl.DataFrame) -> bool:
    """Steps draw on one alphabet, while each custom column has values of its own."""
    if any(column.dtype != pl.String for column in cells):
        return False
    apart = sum(column.drop_nulls().n_unique() for column in cells)
    return 0 < 3 * pl.concat(cells).drop_nulls().n_unique() <= apart


def _is_header(opening: Opening, run: Sequence[str], has_id: bool) -> bool:
    """A first session, such as "p1,p2,p3", can look like one. But its pages recur."""
    table, shape = opening.table, opening.table.layout.shape
    if not isinstance(shape, Delimited) or opening.options.format == "table":
        return True
    titles = opening.lines.head(shape.header_line).str.split(shape.separator)
    above = [cell for cells in titles.to_list() if sum(map(bool, cells)) > 1 for cell in cells]
    cells = pl.concat(table.data.select(run)).drop_nulls()
    words = [name for name in (*above, *table.columns) if not name.isdigit()]
    if cells.is_in(words).any() or any(name.startswith(("/", "http")) for name in run):
        return False
    if has_id:
        return True
    if re.fullmatch(_STEP, periods.series_of(run[0])):
        return not above or len(run) > 2
    # With no telling name, a header is a count upwards over rows that repeat a few states.
    places = [periods.place_of(name)[-1] for name in run]
    counts_up = len({later - earlier for earlier, later in pairwise(places)}) <= 2
    unseen = bool(words) or 2 * sum(name in cells for name in run) < len(run)
    repeats = 2 * cells.n_unique() <= len(cells)
    in_place = [name for name in table.columns if name in run] in (list(run), sorted(run))
    sound = not table.rows[DAMAGED].any()
    return len(run) > 2 and counts_up and in_place and unseen and repeats and sound


def _only_channel(
    runs: Sequence[tuple[str, ...]], sample: pl.DataFrame, name: str
) -> tuple[str, ...]:
    """The one series of states, beside short series of covariates or series of measurements."""
    long = [run for run in runs if 2 * len(run) > len(runs[0]) and len(run) >= min(len(runs[0]), 3)]
    channels = [run for run in long if not _are_measurements(sample, run)] or long
    if len(channels) > 1:
        spans = [f"{run[0]}..{run[-1]}" for run in channels[:4]]
        raise InputError(
            f"{name}: the steps could be the columns {' or '.join(spans)}; "
            f'choose with --page-column "{spans[0]}"'
        )
    return channels[0]


def _are_measurements(sample: pl.DataFrame, run: Sequence[str]) -> bool:
    cells = pl.concat(sample.select(periods.state(pl.col(n)) for n in run)).drop_nulls()
    numbers = cells.cast(pl.Float64, strict=False)
    many = numbers.n_unique() > _MOST_NUMBERED_STATES or (numbers % 1 > 0).any()
    return not numbers.has_nulls() and many
