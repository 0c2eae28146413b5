"""Takes requests and URLs apart, and tells assets from pages."""

import polars as pl

from dask_seqclust.files.text import normalized

_REQUEST = r"^[A-Z_-]{3,20} +(?:/|https?://|\*)"
_ORIGIN = r"^[A-Za-z][A-Za-z0-9+.-]*://[^/?#]*"
SCRIPT = r"\.(?:php[0-9]?|aspx?|jsp|cgi|cfm|do|action|pl|py)"
_IS_URL = rf"^(?:/|#!?/|[A-Za-z][A-Za-z0-9+.-]*://|[\w/-]+(?:{SCRIPT}|\.html?)(?:[?#]|$))"
HOST_FIRST = r"^(?:[A-Za-z0-9-]+\.)+[a-z]{2,}(?::[0-9]+)?/"
_PARTS_OF_PAGES = (
    "css|js|mjs|cjs|map|wasm|png|jpe?g|gif|svgz?|ico|cur|webp|avif|bmp|tiff?|xbm|woff2?|ttf|otf"
    "|eot|webmanifest|swf"
)
_OTHER_FILES = (
    "json|xml|txt|rss|atom|csv|pdf|docx?|xlsx?|pptx?|zip|gz|tgz|bz2|xz|7z|rar|tar|jar|exe|msi|dmg"
    "|deb|rpm|apk|iso|mp[34g]|mpeg|m4[asv]|m3u8|ts|webm|og[gv]|wav|flac|avi|mov|flv|vtt|axd"
)
_SESSION_IN_PATH = r";(?i:jsessionid|phpsessid|sid)=[^/]*|/\((?:[A-Z]\([\w-]+\))+\)"
_ASSET_FOLDERS = r"^/(?:_next/(?:static|image|data)|\.well-known|cdn-cgi)(?:/|$)"


def split_urls(texts: pl.Series) -> pl.DataFrame:
    """`verb`, `authority`, `path`, `query`, `fragment` and `is_url`.

    Text that is no URL, such as an event's name, is left whole in `path`.
    """
    text, path = pl.col("text"), pl.col("path")
    frame = normalized(texts.str.strip_chars()).to_frame("text")
    words = pl.when(text.str.contains(_REQUEST)).then(text).str.splitn(" ", 2)
    target = words.struct[1].str.replace(" +HTTP/[0-9.]+$", "").str.strip_chars()
    frame = frame.select(verb=words.struct[0], text=pl.coalesce(target, text))
    frame = frame.with_columns(text.str.replace(f"({HOST_FIRST})", "http://${1}"))
    frame = frame.with_columns(is_url=text.str.contains(_IS_URL))
    by_hash = pl.when("is_url").then(text).str.replace(_ORIGIN, "").str.splitn("#", 2)
    frame = frame.with_columns(by_hash.struct.rename_fields(["path", "fragment"]).struct.unnest())
    by_query = path.str.splitn("?", 2).struct.rename_fields(["path", "query"])
    frame = frame.with_columns(
        by_query.struct.unnest(),
        authority=text.str.extract(_ORIGIN, 0).str.replace("^[^/]*//(?:.*@)?", ""),
    )
    rooted = pl.when((path == "") & pl.col("authority").is_not_null()).then(pl.lit("/"))
    path = path.str.replace(_SESSION_IN_PATH, "")
    return frame.with_columns(path=pl.coalesce(rooted, path, text)).drop("text")


def site_name(host: pl.Expr) -> pl.Expr:
    """A host as a site's name. Null for addresses and placeholders, which name no site."""
    name = host.str.to_lowercase().str.replace(r"\.?(:[0-9]+)?$", "").str.strip_prefix("www.")
    return pl.when(name.str.contains(r"^[\w.-]*[a-z][\w.-]*$") & (name != "localhost")).then(name)


def is_asset(path: pl.Expr, served: bool) -> pl.Expr:
    """A server also logs downloads and data. An event that names one is deliberate."""
    endings = f"{_PARTS_OF_PAGES}|{_OTHER_FILES}" if served else _PARTS_OF_PAGES
    return path.str.contains(rf"(?i)\.(?:{endings})$|{_ASSET_FOLDERS}")
