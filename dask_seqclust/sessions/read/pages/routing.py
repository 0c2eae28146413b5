"""Names pages: learns which sites an input covers and what they route by."""

from collections.abc import Sequence

import polars as pl

from dask_seqclust.sessions.read.options import Learned, Options
from dask_seqclust.sessions.read.pages.urls import SCRIPT

_FRONT_DOOR = r"(?i)^/?$|(^|/)(index|default|main|app)\.\w+/?$"
# Parameters that select the page on any script, given words for values.
_ROUTING = "page route controller module main_page fuseaction option dispatch pagename screen"
# These do so on a site's front door; elsewhere they may be a filter or a form's button.
_ROUTING_AT_DOOR = "p r pg action act do view task mod section title cmd content go"
_ROUTING_BY_NUMBER = "p page_id"
_NEVER_ROUTING = (
    r"^(utm_.*|.*clid|.*token.*|.*sess.*|.*key|.*mail.*|.*pass.*|mc_.*|_.*|sid|ref|referr?er|src"
    r"|source|campaign|from|lang|locale|hl|sort.*|order.*|dir|limit|offset|start|paged|per_page|s"
    r"|search|query|term|keywords?|v|ver|t|ts|time|cb|rand|nonce|state|code|sig.*|auth.*|user.*|uid"
    r"|next|redirect.*|return.*|flav|format|[gw]braid)$"
)
_PLAIN_VALUE = r"^[\w./:%+-]{1,80}$"
_HASH_ROUTE = r"^(!?/[^?&]*|![\w/-]+)"


def count_parameters(events: pl.DataFrame) -> pl.DataFrame:
    """For each path that could be routed, its views in all (`key` null) and by query parameter."""
    path, views, value = pl.col("path"), pl.col("views"), pl.col("value")
    urls = events.group_by("path", "query").agg(views=pl.len().cast(pl.Int64))
    candidate = path.str.contains(f"{_FRONT_DOOR}|{SCRIPT}$")
    urls = urls.filter(candidate | (4 * views.sum().over("path") >= len(events)))
    wordy = value.str.contains(r"^[\w./:%+-]*[A-Za-z]")
    by_key = (
        _parameters(urls)
        .filter(value.str.contains(_PLAIN_VALUE))
        .group_by("path", "key")
        .agg(views.sum(), wordy=views.filter(wordy).sum(), low=value.min(), high=value.max())
    )
    return pl.concat([by_key, urls.group_by("path").agg(views.sum())], how="diagonal")


def learn_routes(counts: Sequence[pl.DataFrame], events: int) -> dict[str, list[str]]:
    """The parameters that select the page, by path.

    Well-known names do. So does any other, where nearly all views would otherwise be one page.
    """
    key, views = pl.col("key").str.to_lowercase(), pl.col("views")
    merged = (
        pl.concat(counts)
        .group_by("path", "key")
        .agg(views.sum(), pl.col("wordy").sum(), varies=pl.col("low").min() != pl.col("high").max())
    )
    merged = merged.with_columns(path_views=views.max().over("path")).drop_nulls("key")
    door = pl.col("path").str.contains(_FRONT_DOOR)
    share, wordy = pl.col("path_views") / events, 2 * pl.col("wordy") > views
    scripted = pl.col("path").str.contains(f"(?i){SCRIPT}$")
    known = wordy & key.is_in(_ROUTING.split()) & (door | scripted | (share >= 0.5))
    known |= wordy & key.is_in(_ROUTING_AT_DOOR.split()) & door & (scripted | (share >= 0.5))
    known |= door & key.is_in(_ROUTING_BY_NUMBER.split())
    dominant = (share >= 0.9) | (door & scripted & (share >= 0.5))
    likely = dominant & pl.col("varies") & (2 * views >= pl.col("path_views"))
    likely &= ~key.str.contains(_NEVER_ROUTING) & (wordy | (key != "page"))
    likely &= (key != "q") | door
    ranked = merged.with_columns(known=known, wordy=wordy).filter(pl.col("known") | likely)
    ranked = ranked.sort("known", "wordy", "views", "key", descending=[True, True, True, False])
    chosen = ranked.filter(pl.col("known") | pl.col("path").is_first_distinct())
    routes: dict[str, list[str]] = {}
    for path, name in sorted(chosen.select("path", "key").rows()):
        routes.setdefault(path, []).append(name)
    return routes


def name_pages(urls: pl.DataFrame, options: Options, learned: Learned, sites: int) -> pl.Series:
    """The page of each row of `site`, `path`, `query` and `fragment`. The input has `sites`."""
    urls = urls.with_row_index("row")
    key, value = pl.col("key"), pl.col("value")
    if options.keep_query is None:
        routes = learned.routes or {}
        pairs = [f"{path}?{name}" for path, names in routes.items() for name in names]
        routed = urls.filter(pl.col("path").is_in(list(routes)))
        kept = _parameters(routed).filter(
            pl.format("{}?{}", "path", key).is_in(pairs) & value.str.contains(_PLAIN_VALUE)
        )
        # The parameter that routes by name may also count a list's pages.
        kept = kept.filter((key != "page") | value.str.contains("[A-Za-z]"))
    else:
        kept = _parameters(urls).filter(
            key.is_in(options.keep_query) | ("all" in options.keep_query)
        )
    queries = kept.group_by("row").agg(route=pl.format("{}={}", key, value).unique().sort())
    urls = urls.join(queries, on="row", how="left", maintain_order="left")
    known, site = learned.sites or [], pl.col("site")
    if options.merge_sites or max(sites, len(known)) < 2:
        site = pl.lit(None, pl.String)
    elif len(known) == 1:  # its pages were learned without a prefix
        site = pl.when(site != known[0]).then(site)
    hash_route = pl.col("fragment").str.extract(_HASH_ROUTE)
    parts = [
        pl.when(pl.col("path").str.starts_with("/")).then(site),
        pl.col("path"),
        "?" + pl.col("route").list.join("&"),
        "#" + pl.when(options.keep_query != ("none",)).then(hash_route),
    ]
    return urls.select(page=pl.concat_str(parts, ignore_nulls=True)).to_series()


def _parameters(urls: pl.DataFrame) -> pl.DataFrame:
    pair = pl.col("query").str.splitn("=", 2).struct.rename_fields(["key", "value"])
    listed = urls.drop_nulls("query").with_columns(pl.col("query").str.split("&")).explode("query")
    split = listed.with_columns(pair=pair).unnest("pair")
    return split.with_columns(pl.col("value").str.replace_all("(?i)%2f", "/")).drop_nulls("value")
