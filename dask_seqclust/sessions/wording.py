"""Journeys, counts and shares as short text, for the terminal, the report and notebooks."""

from collections.abc import Iterable, Sequence
from html import escape
from itertools import groupby, islice

NOTEBOOK_ROWS = 25


def runs(pages: Iterable[str]) -> list[tuple[str, int]]:
    """Each page, with how many times in a row it was seen."""
    return [(page, len(list(repeats))) for page, repeats in groupby(pages)]


def path_text(pages: Iterable[str], most: int) -> str:
    """`a → b ×2 → c`, ending in an ellipsis after `most` steps."""
    steps = [shorten(page) + f" ×{times}" * (times > 1) for page, times in runs(pages)]
    return " → ".join(steps if len(steps) <= most else [*steps[:most], "…"])


def shorten(text: str, most: int = 80) -> str:
    """One printable line that keeps both ends of the text, where paths differ most."""
    if len(text) > most:
        text = f"{text[: most // 2]}…{text[most // 2 - most + 1 :]}"
    return "".join(letter if letter.isprintable() else " " for letter in text)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def either(words: Sequence[str], joint: str = "or") -> str:
    """`a, b or c`."""
    return f" {joint} ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def percent(share: float, digits: int = 1) -> str:
    """Never rounds some to none, nor most to all."""
    step = 10 ** -(digits + 2)
    if 0 < share < step / 2:
        return f"<{step:.{digits}%}"
    return f">{1 - step:.{digits}%}" if 1 - step / 2 <= share < 1 else f"{share:.{digits}%}"


def points(change: float) -> str:
    """A change of share, in percentage points."""
    return f"{100 * change:+z.1f}".replace("+0.0", "0.0")


def duration(seconds: float) -> str:
    for unit, length in (("days", 86400), ("h", 3600), ("min", 60)):
        if seconds >= 1.5 * length:
            return f"{round(seconds / length, 1 if seconds < 10 * length else 0):,g} {unit}"
    return f"{seconds:.0f} s"


def html_table(caption: str, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """The first rows, for a notebook."""

    def line(tag: str, cells: Sequence[object]) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(str(cell))}</{tag}>" for cell in cells) + "</tr>"

    body = "".join(line("td", row) for row in islice(rows, NOTEBOOK_ROWS))
    return f"<table><caption>{escape(caption)}</caption>{line('th', columns)}{body}</table>"
