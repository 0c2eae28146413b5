"""Where a session came from: the class of its device, and the source of its traffic."""

import re
from collections.abc import Collection
from functools import lru_cache
from typing import TYPE_CHECKING

import polars as pl

from dask_seqclust.sessions.read.pages.urls import site_name

if TYPE_CHECKING:
    from tldextract import TLDExtract

ROLE_BEHIND = {"device": "agent", "source": "referrer"}
_DIRECT, _INTERNAL = "direct", "internal"
_DESKTOPS = r"Windows$|Mac OS|Chrome OS|Linux|Ubuntu|Debian|Fedora|Red Hat|SUSE|BSD|Solaris|Gentoo"
_PHONES = r"iOS|Android|Windows (Phone|Mobile)|BlackBerry|Symbian|KaiOS|Firefox OS|Harmony"
_SEARCH = """
    google bing yahoo duckduckgo baidu yandex ya ecosia qwant startpage naver seznam sogou ask aol
    kagi daum
"""
_SOCIAL = """
    facebook fb instagram twitter linkedin lnkd reddit pinterest youtube youtu tiktok snapchat
    tumblr vk weibo whatsapp telegram discord threads bsky mastodon quora xing stumbleupon
    t.co x.com t.me news.ycombinator.com plus.google.com
"""


def devices(agents: pl.Series) -> pl.DataFrame:
    """`device`: "desktop", "mobile", "tablet" or "other"."""
    spaced = agents.str.replace_all(r"%(25)?20|\+", " ")  # as IIS and CloudFront write spaces
    return pl.DataFrame({"device": list(map(_device, spaced))}, {"device": pl.String})


@lru_cache(maxsize=2**14)
def _device(agent: str | None) -> str:
    import ua_parser

    system = ua_parser.parse_os(agent[:500]) if agent else None
    if (
        not agent
        or not system
        or re.search(r"\bTV\b|Smart-?TV|\bAFT|CrKey|Xbox|PlayStation", agent)
    ):
        return "other"
    if not re.search(_PHONES, system.family):
        return "desktop" if re.search(_DESKTOPS, system.family) else "other"
    # Android's browsers say "Mobile" on phones alone.
    wide = system.family == "Android" and agent.startswith("Mozilla") and "Mobi" not in agent
    return "tablet" if wide or re.search("iPad|Tablet|Kindle|Silk", agent) else "mobile"


def referring_hosts(referrers: pl.Series) -> pl.DataFrame:
    """`source`: the host alone, since the rest of a referrer may be private."""
    text = pl.first().str.strip_chars('["] ')
    host = text.str.extract(r"^(?:[A-Za-z-]+://)?(?:[^/@]*@)?([\w-]+(?:\.[\w-]+)+)")
    own = pl.when(text.str.contains(r"^/|^https?://")).then(pl.lit(_INTERNAL))
    return referrers.to_frame().select(source=pl.coalesce(site_name(host), own, pl.lit(_DIRECT)))


def sources(first: pl.Series, second: pl.Series, sites: Collection[str]) -> pl.Series:
    """The source of each session, from the `referring_hosts` of its first two pages.

    A log need not name its own site. But that is what refers visitors to their second page.
    """
    onward = second.filter(~second.is_in([_DIRECT, _INTERNAL])).alias("host")
    shares = onward.value_counts(normalize=True).rows()
    usual = (host for host, share in shares if share >= 0.2 and _kind(host) == host)
    own = {_domain(host) for host in sites or usual}
    hosts = first.drop_nulls().unique()
    named = [_INTERNAL if _domain(host) in own else _kind(host) for host in hosts]
    return first.replace(hosts, pl.Series(named, dtype=pl.String))


def _kind(host: str) -> str:
    subdomain, name, domain = _parts(host)
    app = host.split(".")[1] if host.startswith(("com.", "org.")) else None  # Android's referrers
    if {host, name, domain, app} & {*_SOCIAL.split()}:
        return "social"
    engine = name in _SEARCH.split()
    searching = engine and re.search(r"^([a-z]{0,2}|lite|html|images)$|search", subdomain)
    return "search" if searching or re.search(r"^search\.|googlequicksearchbox$", host) else host


def _domain(host: str) -> str:
    return _parts(host)[2]


@lru_cache(maxsize=2**14)
def _parts(host: str) -> tuple[str, str, str]:
    """The subdomain, the name, and the name with its public suffix."""
    found = _splitter()(host)
    return found.subdomain, found.domain, found.top_domain_under_public_suffix or host


@lru_cache(maxsize=1)
def _splitter() -> "TLDExtract":
    from tldextract import TLDExtract

    # With its own copy of the list of suffixes, it fetches and stores nothing.
    return TLDExtract(cache_dir=None, suffix_list_urls=(), include_psl_private_domains=True)
