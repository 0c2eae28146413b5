"""A log in the format that the user gives, as Apache's `LogFormat` or nginx's `log_format`."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from dask_seqclust.errors import InputError
from dask_seqclust.sessions.read.fields import addresses
from dask_seqclust.sessions.read.formats import logs
from dask_seqclust.sessions.read.formats.opening import Opening
from dask_seqclust.sessions.read.layout import Layout

# Best first: what the client asked for, and the last answer, before any rewriting on the way.
_FIELDS = {
    "client": "a remote_addr h {c}a {c}h realip_remote_addr",
    "forwarded": """{x-forwarded-for}i http_x_forwarded_for {cf-connecting-ip}i
        http_cf_connecting_ip {true-client-ip}i http_true_client_ip {x-real-ip}i http_x_real_ip
        {forwarded}i http_forwarded proxy_protocol_addr proxy_add_x_forwarded_for""",
    "time": "{usec}t {msec}t msec t time_local time_iso8601 {sec}t",
    "request": "r <r request >r",
    "page": "request_uri U <U uri document_uri >U",
    "query": "q args query_string",
    "method": "m <m request_method >m",
    "status": ">s status s <s",
    "agent": "{user-agent}i http_user_agent",
    "referrer": "{referer}i http_referer",
    "host": "{host}i host http_host V v server_name",
}
_RANKS = {name: (role, at) for role, s in _FIELDS.items() for at, name in enumerate(s.split())}
_SHAPES = {
    "t": r"\[[^\]]+\]",
    "time_local": "[^ ]+ [+-][0-9]{4}",
    "q": r"(?:\?[^ ]*?)?",
    "is_args": r"\??",
    **dict.fromkeys(("l", "b", "B", "O", "D"), "[^ ]*?"),
}
_SHAPES_OF_ROLES = {
    "status": "[0-9]{3}|-",
    "request": "[A-Z]+ [^ ]+?(?: HTTP/[0-9.]+)?|.*?",
    "forwarded": "[^ ,]*?(?:, ?[^ ,]+?)*",
    **dict.fromkeys(("client", "host", "method", "page"), "[^ ]*?"),
}
_DIRECTIVE = r"%%|%([<>!0-9,]*)(?:\{([^}]*)\})?([<>]?)(\^..|[A-Za-z])|\$\{(\w+)\}|\$(\w+)"
_STRING = r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'"""
_NICKNAMES = ("common", "combined", "vhost_combined", "combinedio", "main")
_SHORT_TIMES = {
    "%F": "%Y-%m-%d", "%D": "%m/%d/%y", "%T": "%H:%M:%S", "%X": "%H:%M:%S", "%R": "%H:%M",
    "%r": "%I:%M:%S %p", "%c": "%a %b %e %H:%M:%S %Y", "%x": "%m/%d/%y",
    "msec_frac": "%f", "usec_frac": "%f",
}  # fmt: skip
_TIME_PIECES = {
    "Y": ("year", "[0-9]{4}"), "y": ("year", "[0-9]{2}"), "m": ("month", "[0-9]{2}"),
    **dict.fromkeys("bBh", ("month", r"[A-Za-z]+")), **dict.fromkeys("de", ("day", " ?[0-9]{1,2}")),
    **dict.fromkeys("HIkl", ("hour", " ?[0-9]{1,2}")), **dict.fromkeys("pP", ("half", "..")),
    "M": ("minute", "[0-9]{2}"), "S": ("second", "[0-9]{2}"), "f": ("fraction", "[0-9]+"),
    "z": ("offset", "[+-][0-9:]+"), "Z": ("zone", "[A-Za-z]+"), "s": ("time", "[0-9]+"),
}  # fmt: skip
_PIECES = {piece for piece, _ in _TIME_PIECES.values()} - {"time"}


@dataclass(frozen=True)
class GivenFormat:
    """Lines whose `groups` are each role's candidates, or a piece of the time."""

    lines: logs.LogFormat
    groups: dict[str, list[str]]

    def rows(self, lines: pl.Series, names: Sequence[str] | None, first: bool) -> pl.DataFrame:
        values = {
            role: pl.coalesce(*(pl.col(group).replace("-", None) for group in groups), groups[0])
            for role, groups in self.groups.items()
        }
        rows = self.lines.rows(lines, None, first).with_columns(**values)
        return rows.with_columns(time=_whole_time(set(values)))


def recognise(opening: Opening) -> Layout | None:
    given = opening.options.log_format
    if not given or opening.frame or opening.options.format not in ("auto", "log"):
        return None
    if (template := _without_directive(given)) in _NICKNAMES:
        return logs.COMBINED.layout(opening)
    pattern, groups = _translated(template)
    needs = {
        "time": "time" in groups or groups.keys() >= {"year", "month", "day", "hour"},
        "client": groups.keys() & {"client", "forwarded"},
        "request": groups.keys() & {"request", "page"},
    }
    if need := next((need for need, met in needs.items() if not met), None):
        raise InputError(
            f"--log-format has no field for the {need}; give the server's own format, "
            """such as '%h %l %u %t "%r" %>s %b'"""
        )
    whole = rf"^(?:{addresses.WRAPPER})??{pattern}(?: .*)?$"
    lines = logs.LogFormat("log in the given format", (whole,))
    roles = {role: (role,) for role in ("time", *groups) if role not in _PIECES}
    shape = GivenFormat(lines, groups)
    return Layout(opening.name, lines.name, shape, roles, opening.logged, list(roles), log=True)


def _translated(template: str) -> tuple[str, dict[str, list[str]]]:
    """A pattern for the lines, and the names of its groups for each role, best first."""
    ranked: dict[str, list[tuple[int, str]]] = defaultdict(list)

    def group(role: str | None, rank: int, shape: str) -> str:
        if role is None:
            return f"(?:{shape})"
        ranked[role].append((rank, name := f"{role}_{len(ranked[role])}"))
        return f"(?<{name}>{shape})"

    def spelled(time: str) -> str:
        time = re.sub("|".join(_SHORT_TIMES), lambda short: _SHORT_TIMES[short[0]], time)
        parts = re.split("%[-_0EO]?(.)", time)
        pieces = (_TIME_PIECES.get(letter, (None, ".+?")) for letter in parts[1::2])
        parts[::2] = map(pl.escape_regex, parts[::2])
        parts[1::2] = (group(piece, len(_RANKS), shape) for piece, shape in pieces)
        return "".join(parts)

    pattern, at = "", 0
    for match in re.finditer(_DIRECTIVE, template):
        before, inner, after, letter, braced, variable = match.groups("")
        pattern += pl.escape_regex(template[at : match.start()])
        at = match.end()
        inner = re.sub("^(begin|end)(:|$)", "", inner) if letter == "t" else inner.lower()
        name = (braced + variable).lower() or f"{{{inner}}}" * bool(inner) + letter
        sided = re.sub("[^<>]", "", before + after) + name
        role, rank = _RANKS.get(sided) or _RANKS.get(name) or (None, 0)
        if match[0] == "%%":
            pattern += "%"
        elif letter == "t" and role is None:
            pattern += spelled(inner)
        else:
            pattern += group(
                role, rank, _shape(name, role, template[: match.start()], template[at:])
            )
    groups = {role: [name for _, name in sorted(found)] for role, found in ranked.items()}
    return pattern + pl.escape_regex(template[at:]), groups


def _shape(name: str, role: str | None, before: str, after: str) -> str:
    """A field takes as little of the line as it can, unless nothing marks its end."""
    if role == "page" and re.match(_DIRECTIVE, after):
        return "[^? ]*"
    if name in _SHAPES:
        return _SHAPES[name]
    if before.endswith('"') and after.startswith('"'):
        return logs.QUOTED
    return _SHAPES_OF_ROLES.get(role or "", ".*?" if after else ".*")


def _whole_time(pieces: set[str]) -> pl.Expr:
    def piece(name: str, before: str = "") -> pl.Expr:
        return before + pl.col(name).str.strip_chars() if name in pieces else pl.lit("")

    fraction = piece("fraction", ".")
    if "time" in pieces:
        seconds = pl.col("time").str.contains("^[0-9]{10}$")
        return pl.when(seconds).then(pl.col("time") + fraction).otherwise("time")
    # With dots between them, the day comes first.
    date = piece("day") + piece("month", ".") + piece("year", ".")
    clock = piece("hour", " ") + piece("minute", ":") + piece("second", ":") + fraction
    return (
        date + clock + piece("half", " ") + piece("offset" if "offset" in pieces else "zone", " ")
    )


def _without_directive(text: str) -> str:
    """The format alone, though it may be pasted whole from the server's settings."""
    text = re.sub(r"\\\r?\n", "", re.sub(r"(?m)^\s*#.*\n", "", text)).strip()
    text = re.sub(rf"(?i)^(?:LogFormat|(?:Custom|Global)Log\s+(?:{_STRING}|\S+))\s+", "", text)
    if nginx := re.match(r"(?s)log_format\s+\S+\s+(?:escape=\w+\s+)?(.+)", text):
        words = re.findall(rf"""{_STRING}|#.*|[^\s;'"]+""", nginx[1])
        text = "".join(w[1:-1] if w[0] in "'\"" else w for w in words if w[0] != "#")
    elif re.fullmatch(r"(?:'[^']*'\s*)+;?", text):
        text = "".join(re.findall("'([^']*)'", text))
    elif named := re.fullmatch(rf'({_STRING})(?:\s+(?:[\w=!.-]+|"expr=.*"))?;?', text):
        text = named[1][1:-1]
    escapes = {"t": "\t", "n": ""}
    return re.sub(r"""\\(["'\\tn])""", lambda found: escapes.get(found[1], found[1]), text)
