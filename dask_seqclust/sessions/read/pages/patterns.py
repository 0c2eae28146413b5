"""The user's own patterns for grouping pages."""

import re
from collections.abc import Sequence

import polars as pl

from dask_seqclust.errors import InputError
from dask_seqclust.sessions.read.pages.spelling import readable


def pattern_names(pages: pl.Series, lines: Sequence[str]) -> pl.Series:
    """For each page, the name that its first matching pattern gives, or null."""
    page = pl.first()
    names = [pl.lit(None, pl.String)]
    for line in lines:
        pattern, *named = re.split(r"\s*(?:=>|->)\s*|\s+=\s+|\s+", line, maxsplit=1)
        name, regex = named[0] if named else pattern, _regex(pattern)
        if "%" in pattern and not pattern.startswith("^"):
            regex += "|" + _regex(readable(pattern))
        try:
            pl.select(pl.lit("").str.contains(regex))
        except pl.exceptions.ComputeError:
            raise InputError(f'the pattern "{pattern}" is no regular expression; mend it') from None
        names.append(pl.when(page.str.contains(regex) | (page == name)).then(pl.lit(name)))
    return pages.to_frame().select(page.alias("page"), name=pl.coalesce(names))["name"]


def _regex(pattern: str) -> str:
    if pattern.startswith("^"):
        return pattern
    parts = re.split(r"(\*\*|\*|(?<=/):\w+|\{\w+\})", pattern.rstrip("/"))
    wild = {"**": ".*", "*": "[^/]*"}
    body = "".join(
        wild.get(part, "[^/]+") if at % 2 else pl.escape_regex(part)
        for at, part in enumerate(parts)
    )
    any_site = "[^/]*" if pattern.startswith("/") else ""
    return f"^{any_site}{body}/?$"
