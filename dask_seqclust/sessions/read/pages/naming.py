"""Applies rules of reading to pages and sessions that are already at hand."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np
import polars as pl

from dask_seqclust.sessions.collection import Sessions
from dask_seqclust.sessions.ragged import Indices, Ragged
from dask_seqclust.sessions.read.options import MAX_SESSION_PAGES, Options, from_rules
from dask_seqclust.sessions.read.pages import grouping, routing, urls
from dask_seqclust.sessions.read.pages.spelling import readable, respelled


def page_names(
    pages: Sequence[str], rules: Mapping[str, Any], known: Iterable[str] = ()
) -> list[str]:
    """Each page as `read_sessions` would have named it. A name that it gave stays as it is.

    A page may be given with or without percent-escapes. Rules from before pages were decoded do
    not say which it had, but the `known` pages of their model do.
    """
    if not rules:
        return list(pages)
    inherited, learned = from_rules(rules)
    options, held = Options.checked(inherited), list(learned.routes or ())
    if not learned.decoded:
        groups = learned.rare_parents
        held += [*known, *(learned.id_parents or ()), *groups, *chain(*groups.values())]
    pages = respelled(pages, held)
    if learned.routes is not None:  # ready sequences keep their queries
        parts = urls.split_urls(pl.Series(pages, dtype=pl.String))
        parts = parts.with_columns(site=urls.site_name(pl.col("authority")))
        pages = routing.name_pages(parts, options, learned, sites=1).to_list()
    if learned.decoded:
        pages = list(map(readable, pages))
    return grouping.group_pages(pages, options, learned)[0]


def apply_rules(
    sessions: Sessions, rules: Mapping[str, Any], known: Iterable[str] = ()
) -> Sessions:
    """The sessions as `read_sessions` would have given them under `rules`."""
    if not rules:
        return sessions
    options = Options.checked(from_rules(rules)[0])
    ruled = renamed(sessions, page_names(sessions.pages, rules, known), options)
    if sessions.facts is None:
        numbers = pl.DataFrame({"session": pl.int_range(len(ruled), eager=True)})
        return replace(ruled, facts=numbers.with_columns(reasons_to_set_aside(ruled, options)))
    return ruled


def renamed(sessions: Sessions, names: Sequence[str], options: Options) -> Sessions:
    """The sessions with new names for their pages, and repeats collapsed if that is asked for."""
    ruled, facts = sessions, sessions.facts
    if tuple(names) != sessions.pages:
        ruled = Sessions.from_codes(names, sessions.distinct, sessions.rows)
    if options.collapse_repeats:
        codes, offsets = ruled.distinct.codes, ruled.distinct.offsets
        stays = np.diff(codes, prepend=-1) != 0
        stays[offsets[offsets < len(codes)]] = True
        before = np.concatenate([[0], np.cumsum(stays)])
        if facts is not None and "events" in facts:
            facts = facts.with_columns(_recounted(facts["events"], offsets[ruled.rows], before))
        collapsed = Ragged(codes[stays], before[offsets])
        ruled = Sessions.from_codes(ruled.pages, collapsed, ruled.rows)
    return replace(
        sessions, pages=ruled.pages, distinct=ruled.distinct, rows=ruled.rows, facts=facts
    )


def _recounted(events: pl.Series, starts: Indices, before: Indices) -> pl.Series:
    """The other events, `after` those pages that stay. `before` counts them up to each place."""
    rows = pl.DataFrame({"start": starts, "event": events}).with_row_index("row")
    flat = rows.explode("event").drop_nulls("event").unnest("event")
    start = flat["start"].to_numpy()
    flat = flat.with_columns(after=before[start + flat["after"].to_numpy()] - before[start])
    lists = flat.group_by("row").agg(events=pl.struct("name", "after"))
    return rows.join(lists, on="row", how="left", maintain_order="left")["events"].fill_null([])


def reasons_to_set_aside(sessions: Sessions, options: Options) -> pl.Series:
    """For each session, "too-long", "too-short" or null."""
    lengths = pl.Series(sessions.distinct.lengths)
    too_long = pl.when(lengths > MAX_SESSION_PAGES).then(pl.lit("too-long"))
    reason = too_long.when(lengths < options.min_length).then(pl.lit("too-short"))
    return pl.select(reason=reason).to_series().gather(sessions.rows)
