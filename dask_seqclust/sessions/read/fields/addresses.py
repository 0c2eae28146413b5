"""Finds the client and the site among the addresses and names of a log line."""

import polars as pl

_V4 = r"[0-9]{1,3}(?:\.[0-9]{1,3}){3}"
_V6 = r"[0-9a-fA-F]{0,4}(?::[0-9a-fA-F]{0,4}){2,7}(?:(?:\.[0-9]{1,3}){3})?"
_IP = rf"(?:{_V4}|{_V6})"
_NAME = r"(?:[A-Za-z0-9_*-]+\.)+[A-Za-z][A-Za-z0-9-]+"
ADDRESS = rf"\[?{_IP}\]?(?::[0-9]+)?"
_PRIVATE = r"^(?:10\.|127\.|192\.168\.|172\.(?:1[6-9]|2[0-9]|3[01])\.|::1$|f[cd][0-9a-f]{2}:)"
_LIST = rf"(?:unknown, ?)*{_IP}(?:, ?[^ ,\"]+)*"
# What syslog, a container runtime or grep puts before a line.
WRAPPER = (
    r"(?:<[0-9]+>1 (?:[^ ]+ ){5}(?:-|(?:\[[^\]]*\])+) "
    r"|(?:<[0-9]+>)?(?:[A-Z][a-z]{2} +[0-9]+ [0-9:.]{8,}|[0-9-]{10}[T ][0-9:]{8}[^ ]*) "
    r"(?:(?:[^ ]+ )?[^ ]*[^ :]: |std(?:out|err) [FP] )?"
    r"|[^ ]+ +\| (?:[0-9-]{10}T[^ ]+ )?|\[pod/[^ ]+\] |[^ :]*log[^ :]*:)"
)


def client_addresses(texts: pl.Series) -> pl.DataFrame:
    """`address`: the leftmost address or host name of a list, without its port."""
    text, first = pl.col("text"), pl.col("first")
    plain = text.str.contains(f"^{_V4}$")  # most are, and patterns skip a null at no cost
    leftmost = pl.when(~plain).then(text).str.to_lowercase()
    leftmost = leftmost.str.replace(r"^[^,]*?\bfor=", "")  # RFC 7239's Forwarded
    leftmost = leftmost.str.extract(r'^[\[" \\]*(?:unknown, *)*\[?([^\]",; \\]+)')
    # An IPv6 address ends in a port only after eight groups, or with five digits.
    bare = first.str.extract(r"^([^:]+|(?:[0-9a-f]+:){7}[0-9a-f]+):[0-9]+$")
    address = pl.coalesce(bare, first.str.replace(":[0-9]{5}$", ""), text)
    return (
        texts.to_frame("text")
        .with_columns(first=leftmost.str.replace(r"^::ffff:([0-9]+\.)", "${1}"))
        .select(address=address.replace(["", "-", "unknown", "unix:"], None))
    )


def before_time(texts: pl.Series) -> pl.DataFrame:
    """`client` and `host`, from all that a common log line holds before its time."""
    text = pl.col("text")
    plain = text.str.contains(f"^{_V4} - -$")
    tokens = (
        pl.when(~plain)
        .then(text)
        .str.extract_groups(
            r"^(?<first>[^ ]+) (?:[0-9]+ )?(?<second>[^ ]+)(?: (?<third>[^ ]+)(?<more> .+)?)?"
        )
    )
    first, second = pl.col("first"), pl.col("second")
    named = second.str.contains(rf"^(?:{_NAME}|localhost)(?::[0-9]+)?$")
    numeric = second.str.contains(rf'^["(]?(?:{ADDRESS}|unknown,)(?:[,")]|$)')
    first_numeric = first.str.contains(rf'^"?{ADDRESS}"?$')
    proxy_second = first_numeric & second.str.contains(_PRIVATE) & ~first.str.contains(_PRIVATE)
    # "site client ident user" has a field more than lighttpd's "client site user".
    site_first = (numeric | (named & pl.col("more").is_not_null())) & ~first.str.contains(",")
    site_first &= ~proxy_second
    leftmost = text.str.replace("^(?:unknown, *)+", "").str.split(" ").list.first()
    return (
        texts.to_frame("text")
        .with_columns(text.str.replace(f"^{WRAPPER}", "").str.strip_chars())
        .with_columns(tokens=tokens)
        .unnest("tokens")
        .select(
            client=pl.when(site_first).then(second.str.strip_chars("()")).otherwise(leftmost),
            host=pl.when(site_first).then(first).when(named & first_numeric).then(second),
        )
    )


def after_agent(texts: pl.Series) -> pl.DataFrame:
    """`forwarded` and `host`, from the fields that follow a combined line's user agent.

    An address with a port, or a private one out of quotes, is a server behind the proxy.
    """
    text = pl.first()
    quoted = text.str.extract(rf' "({_LIST})"')
    labelled = text.str.extract(rf'(?i)(?:xff|forwarded[_-]?for|real[_-]?ip)[=:] ?"?({_LIST})')
    bare = text.str.extract(rf"^ ({_LIST})(?: |$)")
    bare = pl.when(~bare.str.contains(_PRIVATE)).then(bare)
    host = text.str.extract(rf' (?:v?host=|server_name=|sn=)?"?({_NAME})(?::[0-9]+)?"?(?: |$)')
    return texts.to_frame().select(forwarded=pl.coalesce(labelled, quoted, bare), host=host)


def captured_headers(texts: pl.Series) -> pl.DataFrame:
    """The request headers that HAProxy logs between bars, which only their values tell apart."""
    headers = pl.first().str.split("|")

    def like(pattern: str, unless: str = "^$") -> pl.Expr:
        fits = pl.element().str.contains(pattern) & ~pl.element().str.contains(unless)
        return headers.list.filter(fits).list.first()

    return texts.to_frame().select(
        forwarded=like(f"^{_LIST}$"),
        host=like(rf"^{_NAME}(?::[0-9]+)?$"),
        agent=like(r"^[A-Za-z][\w .-]*/|[Bb]ot\b", unless="^(text|application|image|https?:)/"),
        referrer=like("^https?://"),
    )
