"""The formats of access logs, each a few patterns over one parser."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain

import polars as pl

from dask_seqclust.files.tables import DAMAGED, FILLER, LINE
from dask_seqclust.sessions.read.distinct import per_distinct
from dask_seqclust.sessions.read.fields import addresses, columns
from dask_seqclust.sessions.read.formats.opening import Opening
from dask_seqclust.sessions.read.layout import Layout

QUOTED = r'(?:[^"\\]|\\.)*'
_TIME = r"\[(?<time>[0-9][^\]]{9,40})\]"
_REQUEST = rf'"(?<request>{QUOTED})" (?<status>[0-9]{{3}}|-) '
_AGENT = rf'"(?<referrer>{QUOTED})" "(?<agent>{QUOTED})"'
_LOOKS_LIKE_REQUEST = (
    r'\b(GET|POST|HEAD|PUT) +(path=)?"?(/|http)| HTTP/[0-9]|\[[0-9]{1,2}/[A-Za-z]{3}/'
    rf"|^{addresses.ADDRESS}( |$)"
)
_COLOUR = r"\x1b\[[0-9;]*m"  # as `docker compose logs` adds
_SERVER_MESSAGE = r"(?i)\[([a-z_0-9]+:)?(debug|info|notice|warn(ing)?|error|crit|alert|emerg)\]|^#"
_SAMPLE_LINES = 200
_MIXED = {
    "before": (addresses.before_time, ["client", "host"]),
    "after": (addresses.after_agent, ["forwarded", "host"]),
    "captured": (addresses.captured_headers, ["forwarded", "host", "agent", "referrer"]),
}
_ONE_ADDRESS = (
    "Nearly all of the first requests come from one address. If that is a proxy, people with "
    "the same browser count as one visitor; log X-Forwarded-For to tell them apart."
)


@dataclass(frozen=True)
class LogFormat:
    """Patterns are tried in turn. Their groups are named for the roles of columns.

    The first takes part in every match. Those in `_MIXED` hold several fields, of varying number.
    """

    name: str
    patterns: tuple[str, ...]

    def rows(self, lines: pl.Series, names: Sequence[str] | None, first: bool) -> pl.DataFrame:
        left = _unwrapped(lines).to_frame("text").with_row_index(LINE)
        parts: list[pl.DataFrame] = []
        for pattern in self.patterns:
            if parts and left.is_empty():
                break
            if names is not None and "referrer" not in names:
                pattern = pattern.replace("(?<referrer>", "(?:")
            found = left.with_columns(fields=pl.col("text").str.extract_groups(pattern))
            found = found.unnest("fields")
            matched = found.drop(LINE, "text").to_series().is_not_null()
            parts.append(
                found.drop("text").filter(matched).with_columns(pl.lit(False).alias(FILLER))
            )
            left = left.filter(~matched)
        text = pl.col("text")
        request = text.str.contains(_LOOKS_LIKE_REQUEST) & ~text.str.contains(_SERVER_MESSAGE)
        parts.append(left.select(LINE, (~request).alias(FILLER), request.alias(DAMAGED)))
        rows = pl.concat(parts, how="diagonal").with_columns(pl.col(DAMAGED).fill_null(False))
        absent = {*self.columns} - {*rows.columns}
        rows = rows.with_columns(pl.lit(None, pl.String).alias(name) for name in absent)
        return _taken_apart(rows.sort(LINE))

    @property
    def columns(self) -> list[str]:
        groups = re.findall(r"\(\?<(\w+)>", "".join(self.patterns))
        found = (_MIXED[group][1] if group in _MIXED else [group] for group in groups)
        return list(dict.fromkeys(chain.from_iterable(found)))

    def fits(self, lines: pl.Series) -> int:
        return int(lines.str.contains(re.sub(r"\(\?<\w+>", "(?:", "|".join(self.patterns))).sum())

    def layout(self, opening: Opening) -> Layout:
        roles = {role: (role,) for role in self.columns}
        return Layout(opening.name, self.name, self, roles, opening.logged, self.columns, log=True)


COMBINED = LogFormat(
    "common or combined log",
    (
        # The first two never backtrack, which makes them three times faster than the last.
        rf"^(?<before>[^\[]*){_TIME} {_REQUEST}[^ ]+ {_AGENT}(?<after>.*)$",
        rf"^(?<before>[^\[]*){_TIME} {_REQUEST}[^ ]+$",
        # Older ingress-nginx
        rf"^(?<before>.*? -) \[(?<forwarded>[^\]]*)\] - [^\[]*{_TIME} {_REQUEST}[^ ]+ {_AGENT}",
        rf'^(?<before>.*?){_TIME} +(?:[^ "]+ +)*"(?<request>.*?)" +(?<status>[0-9]{{3}}|-)'
        rf'(?: +[^ "]+)*(?: +"(?<referrer>{QUOTED}|.*?)" +"(?<agent>{QUOTED}|.*?)")?'
        rf'(?<after>(?: [^"]*|"{QUOTED}")*)$',
    ),
)
# Of those that fit equally many lines the first is right, so the loosest comes last.
FORMATS = (
    LogFormat(
        "Envoy or Istio log",
        (
            rf'{_TIME} "(?<request>{QUOTED})" (?<status>[0-9]+) .*?(?:[-0-9]+ ){{4}}'
            rf'"(?<forwarded>[^"]*)" "(?<agent>{QUOTED})" "[^"]*" "(?<host>[^"]*)" "[^"]*"'
            r"(?:(?: [^ ]+){3} (?<client>[^ ]+))?",
        ),
    ),
    LogFormat(
        "Nginx Proxy Manager log",
        (
            rf"{_TIME} (?:[^\x22]* )?(?<status>[0-9]{{3}}) - (?<method>[^ ]+) [^ ]+ (?<host>[^ ]+) "
            rf'"(?<page>{QUOTED})" \[Client (?<client>[^\]]+)\](?: \[[^\]]*\])* '
            rf'"(?<agent>{QUOTED})" "(?<referrer>{QUOTED})"',
        ),
    ),
    LogFormat(
        "Heroku router log",
        (
            r"^(?<time>[0-9]{4}-[^ ]+) .*?method=(?<method>[A-Z]+) "
            rf'path="(?<page>{QUOTED})" host=(?<host>[^ ]+) .*?fwd="(?<client>[^"]*)" '
            r".*?status=(?<status>[0-9]+)",
        ),
    ),
    LogFormat(
        "S3 access log",
        (
            rf"^[^ ]+ [^ ]+ {_TIME} (?<client>[^ ]+) [^ ]+ [^ ]+ [A-Z]+\.[^ ]+ [^ ]+ {_REQUEST}"
            rf"(?:[^ ]+ ){{5}}{_AGENT}",
        ),
    ),
    LogFormat(
        "AWS load balancer log",
        (
            r"^(?:[a-z][a-z0-9]* )?(?<time>[0-9]{4}-[^ ]+Z) [^ ]+ (?<client>[^ ]+):[0-9]+ "
            r"(?:[^ ]+ ){4}(?<status>[0-9]+|-) (?:[^ ]+ ){3}"
            rf'"(?<request>{QUOTED})"(?: "(?<agent>{QUOTED})")?',
        ),
    ),
    LogFormat(
        "HAProxy log",
        (
            r"(?:^| )(?<client>[^ ]+):[0-9]+ \[(?<time>[0-9][^\]]+)\] [^ ]+ [^ ]+ [-0-9/+]+ "
            rf'(?<status>-?[0-9]+) [^"{{]*(?:\{{(?<captured>[^}}]*)\}}[^"]*)?'
            rf'"(?<request>{QUOTED})"',
        ),
    ),
    COMBINED,
)


def recognise(opening: Opening) -> Layout | None:
    """The format that fits the most lines."""
    if opening.frame or opening.options.format not in ("auto", "log"):
        return None
    lines = opening.lines.filter(opening.lines.str.contains(_LOOKS_LIKE_REQUEST))
    lines = lines.gather_every(len(lines) // _SAMPLE_LINES + 1)
    if lines.is_empty() or _in_cells(opening):
        return None
    texts = _unwrapped(lines)
    fitting = {known: known.fits(texts) for known in FORMATS}
    best = max(fitting, key=fitting.__getitem__)
    if not fitting[best]:
        return None
    return replace(best.layout(opening), notes=_doubts(best.rows(lines, (), first=True)))


def _doubts(rows: pl.DataFrame) -> tuple[str, ...]:
    forwarded = "forwarded" in rows and rows["forwarded"].replace("-", None).count()
    many = "agent" in rows and rows["agent"].n_unique() >= 5
    return (
        (_ONE_ADDRESS,)
        if many and not forwarded and columns.nearly_constant(rows["client"])
        else ()
    )


def _in_cells(opening: Opening) -> bool:
    """Whether the lines are a table's rows, which hold the raw line beside its fields."""
    header = columns.named_roles(re.split("[,;|\t]", opening.lines[0][:10_000])).keys()
    return "time" in header and bool(header & {"page", "request"})


def _unwrapped(lines: pl.Series) -> pl.Series:
    """Docker and log shippers put each line in a JSON record."""
    lines = lines.str.replace_all(_COLOUR, "")
    if not lines.str.starts_with("{").any():
        return lines
    record = pl.when(pl.first().str.starts_with("{")).then(pl.first())
    keys = ("log", "message", "MESSAGE", "textPayload")
    present = [key for key in keys if lines.str.contains(f'"{key}"', literal=True).any()]
    inner = [record.str.json_path_match(f"$.{key}") for key in present]
    line = pl.coalesce(*inner, pl.first()).str.strip_chars().str.replace_all(_COLOUR, "")
    return lines.to_frame().select(line).to_series()


def _taken_apart(rows: pl.DataFrame) -> pl.DataFrame:
    for group, (take_apart, roles) in _MIXED.items():
        if group in rows:
            found = per_distinct(rows.drop_in_place(group), take_apart)
            rows = rows.with_columns(pl.coalesce(role, found[role]) for role in roles)
    return rows
