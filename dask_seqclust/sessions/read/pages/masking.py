"""Recognises the segments of a path that are ids, e-mail addresses or secrets."""

import polars as pl

_UUID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_EMAIL = r"(?:[\w.+'-]|%2[Bb])+(?:@|%40|%2540)[\w-]+(?:\.[\w-]+)*\.[A-Za-z]{2,}"
_SECRET_PLACE = (
    r"(?i)reset|token|verif|confirm|activat|invit|unsubscribe|auth[/o]|login|sign-?in|magic|share"
    r"|session|key|password|secret|recover"
)
_SWITCH = r"[a-z][A-Z]|[A-Za-z][0-9]|[0-9][A-Za-z]|[A-Z]{2}[a-z]"
_WORD = r"(?:^|[-_.+])[A-Za-z][a-z]{3,}(?:[-_.+]|$)"


def is_id(segment: pl.Expr) -> pl.Expr:
    return segment.str.contains(rf"(?i)^(?:[0-9]+|{_UUID}|[0-9a-f]{{12,}})$")


def masked(segment: pl.Expr, path: pl.Expr) -> pl.Expr:
    """The segment, with `:email` or `:token` for what must not reach a report."""
    # A routed page ends in "name=value".
    value = segment.str.extract(r"^(?:.*[?&][^=]*=)?(.*)$").str.replace_all("%[0-9A-Fa-f]{2}", "-")
    length, switches = value.str.len_chars(), value.str.count_matches(_SWITCH)
    # Random text switches between digits, small letters and capitals far more often than words.
    run = value.str.extract("([A-Za-z0-9]{20,})")
    random = 6 * run.str.count_matches(_SWITCH) >= run.str.len_chars()
    random |= run.str.contains(r"[0-9]+[A-Za-z]+[0-9]+[A-Za-z]+[0-9]") & (run.str.len_chars() >= 24)
    random |= (length >= 20) & (5 * switches >= length) & ~value.str.contains(_WORD)
    random |= value.str.contains(r"eyJ[\w-]{8,}\.")
    guarded = path.str.contains(_SECRET_PLACE) & (length >= 12) & (switches >= 3)
    guarded &= ~value.str.contains(_WORD) & value.str.contains("[0-9]")
    long_hex = value.str.contains("^[0-9A-Fa-f]{32,}$")
    secret = pl.when(is_id(value)).then(long_hex | guarded).otherwise(random | guarded)
    token = segment.str.replace(r"^(.*[?&][^=]*=)?.*$", "${1}:token")
    return pl.when(secret).then(token).otherwise(segment).str.replace_all(_EMAIL, ":email")
