"""The options of reading, and the rules that carry them and what was learned to a later file."""

import os
import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields
from datetime import UTC, date, datetime
from pathlib import Path
from typing import Annotated, Any, Literal
from zoneinfo import ZoneInfo

import msgspec
from msgspec import Meta

from dask_seqclust.errors import InputError

MAX_SESSION_PAGES = 20_000
COLUMN_OPTIONS = {
    "page_column": "page",
    "time_column": "time",
    "visitor_column": "visitor",
    "session_column": "session",
}
# These describe one run, not the site, so a later file does not inherit them.
_PASSING = ("format", "since", "until", "keep_visitors", "keep_columns")
_LISTS = ("methods", "statuses", "events", "keep_query", "keep_columns")
_WANTED = {
    "format": "auto, log, table or sequences",
    "date_order": "day-first or month-first",
    "timezone": "a zone like Europe/Berlin",
    "gap": "minutes, or a length like 90s or 2h",
    **dict.fromkeys(("since", "until"), "a time like 2026-03-01 or 2026-03-01T08:00"),
    "statuses": "codes like 2xx,304 or all",
    "group": "auto or none",
    **dict.fromkeys(("depth", "min_length"), "a whole number from 1"),
    "patterns": "a UTF-8 file with a pattern a line",
}


@dataclass(frozen=True)
class Options:
    """The keywords of `read_sessions`, which docs/reading.md explains."""

    format: Literal["auto", "log", "table", "sequences"] = "auto"
    log_format: str | None = None
    encoding: str | None = None
    page_column: str | None = None
    time_column: str | None = None
    visitor_column: str | None = None
    session_column: str | None = None
    date_order: Literal["day-first", "month-first"] | None = None
    timezone: str = "UTC"
    gap: Annotated[float, Meta(gt=0, lt=1e9)] = 30.0
    since: datetime | None = None
    until: datetime | None = None
    methods: tuple[str, ...] = ("GET", "POST")
    statuses: tuple[Annotated[str, Meta(pattern=r"^(\d[\dx]{2}|all)$")], ...] | None = None
    events: tuple[str, ...] | None = None
    keep_assets: bool = False
    keep_bots: bool = False
    keep_query: tuple[str, ...] | None = None
    merge_sites: bool = False
    keep_visitors: bool = False
    keep_tokens: bool = False
    group: Literal["auto", "none"] = "auto"
    depth: Annotated[int, Meta(ge=1)] | None = None
    patterns: tuple[str, ...] = ()
    collapse_repeats: bool = False
    min_length: Annotated[int, Meta(ge=1)] = 1
    keep_columns: tuple[str, ...] = ()

    @classmethod
    def checked(cls, given: Mapping[str, Any]) -> "Options":
        """Options from what a user typed or a model stored."""
        values: dict[str, Any] = {}
        for option in fields(cls):
            if (value := given.get(name := option.name)) is None:
                continue
            try:
                plain = _plain(name, value, values.get("timezone", "UTC"))
                values[name] = msgspec.convert(plain, option.type, strict=False)
            except (msgspec.ValidationError, ValueError, TypeError, KeyError, OSError):
                wanted = _WANTED.get(name, "True or False" if option.default is False else "text")
                flag = name.replace("_", "-")
                raise InputError(f"--{flag} cannot be {value!r}; give {wanted}") from None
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
    decoded: bool = True  # whether pages are named without their percent-escapes


class _StoredRules(msgspec.Struct):
    """Beside the fields of `Learned`."""

    version: Literal[1]
    options: dict[str, Any]


def to_rules(options: Options, learned: Learned) -> dict[str, Any]:
    return {"version": 1, "options": options.lasting(), **asdict(learned)}


def from_rules(rules: Mapping[str, Any] | None) -> tuple[dict[str, Any], Learned]:
    if not rules:  # empty rules come from plain lists of pages, which nothing has grouped
        return {}, Learned() if rules is None else Learned(id_parents=[], decoded=False)
    try:
        stored = msgspec.convert(rules, _StoredRules)
        return stored.options, msgspec.convert({"decoded": False, **rules}, Learned)
    except msgspec.ValidationError as error:
        raise InputError(
            f"the rules of reading are damaged or of another version ({error}); cluster again"
        ) from None


def _plain(name: str, value: Any, timezone: str) -> Any:
    """An option's value, from any of the ways in which people give it."""
    if name in ("since", "until"):
        moment = datetime.fromisoformat(value.isoformat() if isinstance(value, date) else value)
        return moment.replace(tzinfo=moment.tzinfo or ZoneInfo(timezone)).astimezone(UTC)
    if name == "timezone":
        return ZoneInfo(value).key
    if name == "gap":
        number, unit = re.findall(r"^([\d.]+) ?(s|m|min|h|)$|$", str(value))[0]
        return float(number) * {"s": 1 / 60, "h": 60}.get(unit, 1)
    if name == "patterns":
        if isinstance(value, str | os.PathLike):
            value = Path(value).read_text("utf-8-sig").splitlines()
        return [text for line in value if (text := str.strip(line)) and text[0] != "#"]
    if name in _LISTS:
        return [str(v).strip() for v in (value.split(",") if isinstance(value, str) else value)]
    return value.item() if hasattr(value, "item") else value  # a NumPy scalar
