"""The formats of access logs, each a few patterns over one parser."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from dask_seqclust.errors import InputError
from dask_seqclust.files.tables import DAMAGED, FILLER, LINE
from dask_seqclust.sessions.read.distinct import per_distinct
from dask_seqclust.sessions.read.fields import addresses, columns
from dask_seqclust.sessions.read.formats.opening import Opening
from dask_seqclust.sessions.read.layout import Layout

_QUOTED = r'(?:[^"\\]|\\.)*'
_TIME = r"\[(?<time>[0-9][^\]]{9,40})\]"
_REQUEST = rf'"(?<request>{_QUOTED})" (?<status>[0-9]{{3}}|-) '
_AGENT = rf'"(?<referrer>{_QUOTED})" "(?<agent>{_QUOTED})"'
_LOOKS_LIKE_REQUEST = (
    r'\b(GET|POST|HEAD|PUT) +"?(/|http)| HTTP/[0-9]|\[[0-9]{1,2}/[A-Za-z]{3}/'
    rf"|^{addresses.ADDRESS}( |$)"
)
_COLOUR = r"\x1b\[[0-9;]*m"  # as `docker compose logs` adds
_SERVER_MESSAGE = r"(?i)\[([a-z_0-9]+:)?(debug|info|notice|warn(ing)?|error|crit|alert|emerg)\]|^#"


@dataclass(frozen=True)
class LogFormat:
    """Patterns are tried in turn. Their groups are named for the roles of columns.

    The groups `before` and `after` hold the fields around a common line, whose number varies.
    """

    name: str
    patterns: tuple[str, ...]

    def rows(self, lines: pl.Series, names: Sequence[str] | None, first: bool) -> pl.DataFrame:
        left = _unwrapped(lines).str.replace_all(_COLOUR, "").to_frame("text").with_row_index(LINE)
        parts: list[pl.DataFrame] = []
        for pattern in self.patterns:
            if parts and left.is_empty():
                break
            if names is not None and "referrer" not in names:
                pattern = pattern.replace("(?<referrer>", "(?:")
            found = left.with_columns(fields=pl.col("text").str.extract_groups(pattern))
            found = found.unnest("fields")
            matched = found["time"].is_not_null()
            parts.append(
                found.drop("text").filter(matched).with_columns(pl.lit(False).alias(FILLER))
            )
            left = left.filter(~matched)
        text = pl.col("text")
        request = text.str.contains(_LOOKS_LIKE_REQUEST) & ~text.str.contains(_SERVER_MESSAGE)
        parts.append(left.select(LINE, (~request).alias(FILLER), request.alias(DAMAGED)))
        rows = pl.concat(parts, how="diagonal").with_columns(pl.col(DAMAGED).fill_null(False))
        return _with_addresses(rows.sort(LINE))

    @property
    def columns(self) -> list[str]:
        groups = re.findall(r"\(\?<(\w+)>", "".join(self.patterns))
        around = {"before": ["client", "host"], "after": ["forwarded", "host"]}
        return list(dict.fromkeys(name for group in groups for name in around.get(group, [group])))


FORMATS = (
    LogFormat(
        "common or combined log",
        (
            # The first two never backtrack, which makes them three times faster than the last.
            rf"^(?<before>[^\[]*){_TIME} {_REQUEST}[^ ]+ {_AGENT}(?<after>.*)$",
            rf"^(?<before>[^\[]*){_TIME} {_REQUEST}[^ ]+$",
            rf'^(?<before>.*?){_TIME} +(?:[^ "]+ +)*"(?<request>.*?)" +(?<status>[0-9]{{3}}|-)'
            rf'(?: +[^ "]+)*(?: +"(?<referrer>{_QUOTED}|.*?)" +"(?<agent>{_QUOTED}|.*?)")?'
            rf'(?<after>(?: [^"]*|"{_QUOTED}")*)$',
        ),
    ),
    LogFormat(
        "AWS load balancer log",
        (
            r"^(?:[a-z][a-z0-9]* )?(?<time>[0-9]{4}-[^ ]+Z) [^ ]+ (?<client>[^ ]+):[0-9]+ "
            r"(?:[^ ]+ ){4}(?<status>[0-9]+|-) (?:[^ ]+ ){3}"
            rf'"(?<request>{_QUOTED})"(?: "(?<agent>{_QUOTED})")?',
        ),
    ),
    LogFormat(
        "HAProxy log",
        (
            r"(?:^| )(?<client>[^ ]+):[0-9]+ \[(?<time>[0-9][^\]]+)\] [^ ]+ [^ ]+ [-0-9/+]+ "
            rf'(?<status>-?[0-9]+) [^"]*"(?<request>{_QUOTED})"',
        ),
    ),
)

_FIELDS = {
    "client": "h a {c}a remote_addr realip_remote_addr proxy_protocol_addr",
    "forwarded": "{x-forwarded-for}i {x-real-ip}i {cf-connecting-ip}i {true-client-ip}i "
    "http_x_forwarded_for http_x_real_ip http_cf_connecting_ip proxy_add_x_forwarded_for",
    "time": "t time_local time_iso8601 msec {sec}t {msec}t {usec}t",
    "request": "r request",
    "page": "U request_uri uri document_uri",
    "query": "q args query_string",
    "method": "m request_method",
    "status": "s status",
    "agent": "{user-agent}i http_user_agent",
    "referrer": "{referer}i http_referer",
    "host": "v V {host}i host http_host server_name",
}
_ROLE_OF = {name: role for role, names in _FIELDS.items() for name in names.split()}
_DIRECTIVE = r"%[<>]?!?[0-9,]*(\{[^}]*\})?[<>]?(\^?[A-Za-z])|\$\{?(\w+)\}?"
_SPELLED_TIMES = {
    "t": r"\[[^\]]+\]",
    "time_local": r"[^ ]+ [+-][0-9]{4}",
}


def recognise(opening: Opening) -> Layout | None:
    name, options = opening.name, opening.options
    if opening.frame or options.format not in ("auto", "log"):
        return None
    for known in [custom_format(options.log_format)] if options.log_format else FORMATS:
        rows = known.rows(opening.lines, None, first=True)
        if options.log_format or not ((rows[FILLER] | rows[DAMAGED]).all() or _in_cells(opening)):
            roles: columns.Roles = {role: (role,) for role in known.columns}
            return Layout(name, known.name, known, roles, opening.logged, known.columns, log=True)
    return None


def _in_cells(opening: Opening) -> bool:
    """Whether the lines are a table's rows, which hold the raw line beside its fields."""
    header = columns.named_roles(re.split("[,;|\t]", opening.lines[0][:10_000])).keys()
    return "time" in header and bool(header & {"page", "request"})


def custom_format(text: str) -> LogFormat:
    """The format of an Apache `LogFormat` or nginx `log_format` string."""
    if text.strip() in ("common", "combined", "vhost_combined"):
        return FORMATS[0]
    template = _without_quoting(text)
    pattern, roles, at = "", set(), 0
    for match in re.finditer(_DIRECTIVE, template):
        pattern += pl.escape_regex(template[at : match.start()].replace("%%", "%"))
        at = match.end()
        name = match[3] or (match[1] or "").lower() + match[2]
        role, field = _ROLE_OF.get(name), _SPELLED_TIMES.get(name, ".*?")
        if name.endswith("}t") and "%" in name:  # a time in strftime's terms
            role, field = "time", " +".join(["[^ ]+?"] * len(match[1].split()))
        elif role == "status":
            field = "[0-9]{3}|-"
        elif role == "forwarded":
            field = "[^ ,]*?(?:, ?[^ ,]+?)*"
        elif role == "query" and name == "q":
            field = r"(?:\?[^ ]*?)?"
        elif role in ("client", "host", "method", "page") or name in ("l", "b", "B", "O", "D"):
            field = "[^ ]*?"
        elif template[match.start() - 1 : match.start()] == '"' == template[at : at + 1]:
            field = _QUOTED
        pattern += f"(?<{role}>{field})" if role and role not in roles else f"(?:{field})"
        roles.add(role)
    needs = {"time": {"time"}, "client": {"client", "forwarded"}, "request": {"request", "page"}}
    for need, any_of in needs.items():
        if not roles & any_of:
            raise InputError(
                f"--log-format has no field for the {need}; give the server's own format, "
                """such as '%h %l %u %t "%r" %>s %b'"""
            )
    pattern += pl.escape_regex(template[at:])
    return LogFormat("log in the given format", (rf"^(?:{addresses.WRAPPER})??{pattern}(?: .*)?$",))


def _without_quoting(text: str) -> str:
    """The format alone, though it may be pasted with its directive from the server's settings."""
    text = text.strip()
    if text.startswith(("log_format", "'")):
        text = "".join(re.findall(r"'([^']*)'", text))
    elif pasted := re.fullmatch(r'(?:LogFormat +)"(.*)"(?: +\w+)?', text):
        text = pasted[1]
    return text.replace('\\"', '"').replace("\\t", "\t")


def _unwrapped(lines: pl.Series) -> pl.Series:
    """Docker and log shippers put each line in a JSON record."""
    if not lines.str.starts_with("{").any():
        return lines
    record = pl.when(pl.first().str.starts_with("{")).then(pl.first())
    keys = ("log", "message", "MESSAGE", "textPayload")
    present = [key for key in keys if lines.str.contains(f'"{key}"', literal=True).any()]
    inner = [record.str.json_path_match(f"$.{key}") for key in present]
    return lines.to_frame().select(pl.coalesce(*inner, pl.first()).str.strip_chars()).to_series()


def _with_addresses(rows: pl.DataFrame) -> pl.DataFrame:
    if "before" not in rows.columns:
        return rows
    before = per_distinct(rows["before"], addresses.before_time)
    after = per_distinct(rows["after"], addresses.after_agent)
    return rows.drop("before", "after").with_columns(
        client=before["client"],
        forwarded=after["forwarded"],
        host=before["host"].fill_null(after["host"]),
    )
