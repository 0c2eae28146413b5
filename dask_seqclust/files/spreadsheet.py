"""CSV files whose text a spreadsheet will not run as a formula."""

from pathlib import Path

import polars as pl

# Text that already looks guarded is guarded again, so that `unguarded` is exact.
_FORMULA = r"'*(?:\s*[=+\-@]|[\t\r])"


def write_csv(frame: pl.DataFrame, path: Path) -> None:
    """Write `frame`, with an apostrophe before any text that starts like a formula."""
    texts = pl.col(pl.String, pl.Categorical, pl.Enum).cast(pl.String)
    guarded = frame.with_columns(_guarded(texts))
    guarded.columns = pl.select(_guarded(pl.lit(pl.Series(frame.columns)))).to_series().to_list()
    guarded.write_csv(path)


def unguarded(text: pl.Expr) -> pl.Expr:
    """The text as it was before `write_csv`."""
    return text.str.replace(f"^'({_FORMULA})", "${1}")


def _guarded(text: pl.Expr) -> pl.Expr:
    return text.str.replace(f"^({_FORMULA})", "'${1}")
