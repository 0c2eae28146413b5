"""The options of reading, and the rules that carry them and what was learned to a later file."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields
from datetime import UTC, date, datetime
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from dask_seqclust.errors import InputError

MAX_SESSION_PAGES = 20_000
RULES_VERSION = 1
COLUMN_OPTIONS = {
    "page_column": "page",
    "time_column": "time",
    "visitor_column": "visitor",
    "session_column": "session",
}
_CHOICES = {
    "format": ("auto", "log", "table", "sequences"),
    "date_order": (None, "day-first", "month-first"),
    "group": ("auto", "none"),
}
# These describe one run, not the site, so a later file does not inherit them.
_PASSING = ("format", "since", "until", "keep_visitors", "keep_columns")
_LISTS = ("methods", "statuses", "events", "keep_query", "keep_columns")


@dataclass(frozen=True)
class Options:
    """The keywords of `read_sessions`, which docs/reading.md explains."""

    format: str = "auto"
    log_format: str | None = None
    encoding: str | None = None
    page_column: str | None = None
    time_column: str | None = None
    visitor_column: str | None = None
    session_column: str | None = None
    date_order: str | None = None
    timezone: str = "UTC"
    gap: float = 30.0
    since: datetime | None = None
    until: datetime | None = None
    methods: Sequence[str] = ("GET", "POST")
    statuses: Sequence[str] | None = None
    events: Sequence[str] | None = None
    keep_assets: bool = False
    keep_bots: bool = False
    keep_query: Sequence[str] | None = None
    merge_sites: bool = False
    keep_visitors: bool = False
    keep_tokens: bool = False
    group: str = "auto"
    depth: int | None = None
    patterns: Sequence[str] = ()
    collapse_repeats: bool = False
    min_length: int = 1
    keep_columns: Sequence[str] = ()

    @classmethod
    def checked(cls, given: Mapping[str, Any]) -> "Options":
        """Options from what a user typed or a model stored."""
        values = {name: value for name, value in given.items() if value is not None}
        if unknown := values.keys() - {option.name for option in fields(cls)}:
            raise InputError(f'"{min(unknown)}" is no option of reading; see docs/reading.md')
        for name, value in values.items():
            try:
                values[name] = _checked(name, value, values.get("timezone", "UTC"))
            except InputError:
                raise
            except (ValueError, TypeError, KeyError, OSError):
                flag = name.replace("_", "-")
                raise InputError(f"--{flag} cannot be {value!r}; give {_wanted(name)}") from None
        options = cls(**values)
        if options.since and options.until and options.since >= options.until:
            raise InputError("--until must be after --since; a bare date is that day's start")
        return options

    def lasting(self) -> dict[str, Any]:
        """The options that a later file inherits, where they are not the defaults."""
        usual = asdict(Options())
        return {
            name: list(value) if isinstance(value, tuple) else value
            for name, value in asdict(self).items()
            if value != usual[name] and name not in _PASSING
        }


@dataclass(frozen=True)
class Learned:
    """What an input showed about its site. None is not known yet."""

    sites: list[str] | None = None
    routes: dict[str, list[str]] | None = None  # path -> the query parameters that it routes by
    id_parents: list[str] | None = None
    rare_parents: dict[str, list[str]] = field(default_factory=dict)  # -> children that stay
    page_views_only: bool | None = None
    date_order: str | None = None


def to_rules(options: Options, learned: Learned) -> dict[str, Any]:
    return {"version": RULES_VERSION, "options": options.lasting(), **asdict(learned)}


def from_rules(rules: Mapping[str, Any] | None) -> tuple[dict[str, Any], Learned]:
    if not rules:  # empty rules come from plain lists of pages, which nothing has grouped
        return {}, Learned(id_parents=None if rules is None else [])
    try:
        values = dict(rules)
        version, options = values.pop("version"), dict(values.pop("options"))
        learned = Learned(**values)
        lists = [*(learned.routes or {}).values(), *learned.rare_parents.values()]
        lists += [learned.sites or [], learned.id_parents or [], options.get("patterns", [])]
        sound = all(type(texts) is list and set(map(type, texts)) <= {str} for texts in lists)
    except (KeyError, TypeError, ValueError, AttributeError):
        sound = False
    if not sound or version != RULES_VERSION:
        raise InputError("the rules of reading are damaged or of another version; cluster again")
    return options, learned


def _checked(name: str, value: Any, timezone: str) -> Any:
    valid = True
    if name in _CHOICES:
        valid = value in _CHOICES[name]
    elif name in ("since", "until"):
        moment = datetime.fromisoformat(value.isoformat() if isinstance(value, date) else value)
        zone = moment.tzinfo or ZoneInfo(_checked("timezone", timezone, "UTC"))
        value = moment.replace(tzinfo=zone).astimezone(UTC)
    elif name == "timezone":
        value = ZoneInfo(value).key
    elif name == "gap":
        number, unit = re.findall(r"^([\d.]+) ?(s|m|min|h|)$|$", str(value))[0]
        value = float(number) * {"s": 1 / 60, "h": 60}.get(unit, 1)
        valid = 0 < value < 1e9
    elif name in ("depth", "min_length"):
        valid = value == int(value) and value >= 1
        value = int(value)
    elif name == "patterns":
        if isinstance(value, str | os.PathLike):
            value = Path(value).read_text("utf-8-sig").splitlines()
        value = tuple(text for line in value if (text := line.strip()) and text[0] != "#")
    elif name in _LISTS:
        value = tuple(
            str(item).strip() for item in (value.split(",") if isinstance(value, str) else value)
        )
        valid = name != "statuses" or all(re.fullmatch(r"\d[\dx]{2}|all", v) for v in value)
    else:
        valid = isinstance(value, bool if getattr(Options, name) is False else str)
    if not valid:
        raise ValueError
    return value


def _wanted(name: str) -> str:
    if name in _CHOICES:
        return " or ".join(filter(None, _CHOICES[name]))
    return {
        "since": "a time like 2026-03-01 or 2026-03-01T08:00",
        "until": "a time like 2026-03-01 or 2026-03-01T08:00",
        "timezone": "a zone like Europe/Berlin",
        "gap": "minutes, or a length like 90s or 2h",
        "depth": "a whole number from 1",
        "min_length": "a whole number from 1",
        "patterns": "a UTF-8 file with a pattern a line",
        "statuses": "codes like 2xx,304 or all",
    }.get(name, "True or False" if getattr(Options, name) is False else "text")
