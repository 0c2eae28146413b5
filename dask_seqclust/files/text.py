"""Bytes to text, and text to a column of lines."""

import codecs

import charset_normalizer
import polars as pl

from dask_seqclust.errors import InputError

# What spreadsheets save, likeliest first. Ranked by its statistics, a short file is misjudged.
_ENCODINGS = ["utf_8", "utf_32", "utf_16", "cp1252"]


def encoding_of(data: bytes, name: str, given: str | None = None) -> str:
    """The codec's name: that of `given`, or else the one that fits `data`."""
    if given:
        try:
            "".encode(given)
        except LookupError:
            raise InputError(f'unknown encoding "{given}"; try utf-8, cp1252 or utf-16') from None
        return codecs.lookup(given).name
    matches = charset_normalizer.from_bytes(
        data, cp_isolation=_ENCODINGS, threshold=100, preemptive_behaviour=False
    )
    fitting = [encoding for match in matches for encoding in match.could_be_from_charset]
    if not fitting:
        raise InputError(f"{name}: is not text in a usual encoding; name it with --encoding")
    return codecs.lookup(min(fitting, key=_ENCODINGS.index)).name


def is_wide(encoding: str | None) -> bool:
    """Whether a line break is more than one byte, so that the bytes cannot be cut at it."""
    return (encoding or "").startswith(("utf-16", "utf-32"))


def decode(data: bytes, name: str, encoding: str | None = None) -> str:
    return data.decode(encoding_of(data, name, encoding), "replace").removeprefix("\ufeff")


def split_lines(data: bytes, name: str, encoding: str | None = None) -> pl.Series:
    """The lines of `data`, whatever ends them, without NULs and byte-order marks."""
    if not data.isascii():
        data = decode(data, name, encoding).replace("\ufeff", "").encode()
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return pl.read_lines(data.replace(b"\0", b"") or b"\n").to_series()


def normalized(texts: pl.Series) -> pl.Series:
    """Accents composed, as most systems but macOS store them."""
    plain = texts.str.len_bytes().equals(texts.str.len_chars())
    return texts if plain else texts.str.normalize("NFC")
