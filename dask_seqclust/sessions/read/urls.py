"""Takes requests and URLs apart, and tells assets from pages."""

import polars as pl

_REQUEST = r"^(?<verb>[A-Z_-]{3,20}) +(?<target>(?:/|https?://|\*).*?)(?: +HTTP/[0-9.]+)? *$"
_URL = (
    r"^(?:[A-Za-z][A-Za-z0-9+.-]*://(?:[^/?#]*@)?(?<authority>[^/?#]*))?"
    r"(?<path>[^?#]*)(?:\?(?<query>[^#]*))?(?:#(?<fragment>.*))?$"
)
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
_ASSET_FOLDERS = r"^/(?:_next/(?:static|image|data)|\.well-known|cdn-cgi)(?:/|$)"


def split_urls(texts: pl.Series) -> pl.DataFrame:
    """`verb`, `authority`, `path`, `query`, `fragment` and `is_url`.

    Text that is no URL, such as an event's name, is left whole in `path`.
    """
    text = pl.col("text")
    frame = texts.str.strip_chars().str.normalize("NFC").to_frame("text")
    frame = frame.with_columns(request=text.str.extract_groups(_REQUEST)).unnest("request")
    frame = frame.with_columns(text=pl.coalesce("target", text))
    frame = frame.with_columns(text.str.replace(f"({HOST_FIRST})", "http://${1}"))
    frame = frame.with_columns(is_url=text.str.contains(_IS_URL))
    frame = frame.with_columns(url=pl.when("is_url").then(text).str.extract_groups(_URL))
    path = pl.col("path").str.replace(r"(?i);(?:jsessionid|phpsessid|sid)=[^/]*", "")
    path = path.str.replace(r"/\((?:[A-Z]\([\w-]+\))+\)", "")  # ASP.NET's session in the path
    path = (
        pl.when((path == "") & pl.col("authority").is_not_null()).then(pl.lit("/")).otherwise(path)
    )
    return frame.unnest("url").select(
        "verb", "authority", "query", "fragment", "is_url", path=pl.coalesce(path, text)
    )


def is_asset(path: pl.Expr, served: bool) -> pl.Expr:
    """A server also logs downloads and data. An event that names one is deliberate."""
    endings = f"{_PARTS_OF_PAGES}|{_OTHER_FILES}" if served else _PARTS_OF_PAGES
    return path.str.contains(rf"(?i)\.(?:{endings})$|{_ASSET_FOLDERS}")
