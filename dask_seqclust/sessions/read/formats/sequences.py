"""Text with a session a line (plain, MSNBC's, SPMF's)."""

import ast
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import polars as pl

from dask_seqclust.files import nested
from dask_seqclust.files.chunks import Chunk, Cutting
from dask_seqclust.files.delimited import split_cells
from dask_seqclust.files.tables import FILLER, LINE
from dask_seqclust.files.text import normalized
from dask_seqclust.sessions.collection import MISSING_STATE
from dask_seqclust.sessions.read.account import Ledger
from dask_seqclust.sessions.read.batches import SessionBatch
from dask_seqclust.sessions.read.fields import periods
from dask_seqclust.sessions.read.fields.columns import NoRowsError
from dask_seqclust.sessions.read.fields.headers import TIMED
from dask_seqclust.sessions.read.formats.opening import Opening, UnknownFormatError
from dask_seqclust.sessions.read.layout import Layout
from dask_seqclust.sessions.read.options import Options

# "#/cart" and "%C3%85land" are pages.
NO_SESSION = r"^(?:[\s,;]*$|#(?:[^/!]|$)|%(?:[^0-9A-F]|.[^0-9A-F]|$)|@[A-Z_]{4,}(?:[= ]|$)|```)"
_ARROW = r"\s*(?:-{1,2}>|=>|>{1,2}|→|»)\s*"
_SPELL = r"\(([^()]+), ?([0-9]{1,4})\)|([^-/()]+)/([0-9]{1,4})"  # TraMineR's two spellings


@dataclass(frozen=True)
class Sequences:
    """A session a line. `separator` is a character, or a word for the notation."""

    separator: str
    header_lines: int = 0
    names: Mapping[str, str] = field(default_factory=dict, repr=False)

    @classmethod
    def sniff(cls, lines: pl.Series) -> "Sequences":
        top = [(at, line) for at, line in enumerate(lines.head(12)) if line.strip()]
        if len(top) > 2 and top[0][1].startswith("%") and top[2][1].startswith("% Sequences"):
            names = {str(number): name for number, name in enumerate(top[1][1].split(), 1)}
            return cls("spaces", top[2][0], names)
        data = lines.filter(~lines.str.contains(NO_SESSION)).str.strip_chars()

        def count(pattern: str) -> int:
            return int(data.str.contains(pattern).sum())

        if 2 * count(r"(^| )-1 -2$|^[0-9 ]+ -1 .*-[12]$") > len(data):
            items = re.findall(r"(?m)^@ITEM=(\d+)=(.+)$", "\n".join(lines))
            return cls("spmf", names={number: name.strip() for number, name in items})
        if 2 * count(r"^\[.*\],?$") > len(data):
            return cls("json")
        if count(rf"^(?:{_SPELL})(?:[- ,]?(?:{_SPELL}))*$") == len(data) and count(r"^\(|[0-9]-"):
            return cls("spells")
        marks = {"arrows": count(_ARROW), **{mark: count(re.escape(mark)) for mark in "\t,;|"}}
        best = max(marks, key=marks.__getitem__)
        spaced = count(r"\S \S")
        if not marks[best] and not count("^/|://") and (tight := _tight_separator(data)):
            return cls(tight)
        if best == "," and not count(r",[^,]*[^, ] +[^, ]|[^, ] +[^, ][^,]*,|\""):
            return cls("spaces or commas" if marks[","] else "spaces")
        paths = 2 * count(r"^/\S* /") > spaced
        return cls(best if marks[best] and 2 * marks[best] >= spaced and not paths else "spaces")

    @property
    def of_states(self) -> bool:
        """Whether the notation is one of TraMineR's."""
        return self.separator in ("-", "/", "spells", "letters")

    def rows(self, lines: pl.Series, names: Sequence[str] | None, first: bool) -> pl.DataFrame:
        header = pl.col(LINE) < (self.header_lines if first else 0)
        return (
            lines.to_frame("text")
            .with_row_index(LINE)
            .with_columns((header | pl.col("text").str.contains(NO_SESSION)).alias(FILLER))
        )

    def pages(self, lines: pl.Series) -> pl.Series:
        """A list of pages for each line; null where it cannot be read."""
        item = pl.element()
        if self.separator == "json":
            return _json_lists(lines)
        if self.separator == "spells":
            parts = item.str.extract_groups(_SPELL).struct
            state, length = (pl.coalesce(parts[at], parts[at + 2]) for at in (0, 1))
            spells = lines.str.extract_all(_SPELL)
            pages = spells.list.eval(state.repeat_by(length.cast(pl.Int64)).explode().drop_nulls())
        elif self.separator == "letters":
            pages = lines.str.extract_all(r"\S")
        elif self.separator == "arrows":
            pages = lines.str.replace_all(_ARROW, "\0").str.split("\0")
        elif len(self.separator) == 1:
            pages = split_cells(lines, self.separator, multiline=False)["cells"]
        else:
            page = r"[^\s,]+" if "commas" in self.separator else r"\S+"
            pages = lines.str.extract_all(page)
        if self.separator == "spmf":  # -1 ends an itemset, -2 the sequence, and <n> is a time
            pages = pages.list.filter(~item.str.contains("^(-[12]|<[0-9]+>)$"))
        if self.of_states:
            return _with_missing(pages)
        if self.names:
            return pages.list.eval(item.replace(dict(self.names)))
        return pages.list.eval(item.str.strip_chars()).list.filter(item != "")


def recognise(opening: Opening) -> Layout:
    """Any text splits into words, so what is plainly something else is refused."""
    name, options, cutting = opening.name, opening.options, Cutting(opening.encoding)
    lines = cutting.lines(opening.head, name)
    filled = lines.filter(lines.str.contains(r"\S"))
    timed = 2 * int(filled.str.contains(TIMED).sum()) > len(filled)
    markup = filled.head(1).str.contains(r"(?i)^\s*(<\?xml|<!doctype|<html|\{\s*$|\[\s*[\[{]?\s*$)")
    markup.append(filled.str.contains(r'^\W*\{\s*"'))
    if options.format != "sequences" and (timed or markup.any() or options.format == "log"):
        raise UnknownFormatError(
            f"{name}: is no log or table that is known; describe a log with --log-format, "
            "give a table a header row, or pass --format=sequences"
        )
    if lines.str.contains(NO_SESSION).all():
        raise NoRowsError(f"{name}: has only blank lines and comments")
    shape = Sequences.sniff(lines)
    format = "SPMF sequences" if shape.separator == "spmf" else "a session a line"
    return Layout(
        name, format, shape, cutting=cutting, states=shape.of_states, ready=_read_sequences
    )


def _read_sequences(layout: Layout, options: Options, chunk: Chunk) -> tuple[SessionBatch, Ledger]:
    assert isinstance(layout.shape, Sequences)
    rows, ledger = layout.rows(chunk)
    # Lines repeat a lot, so each is split once.
    distinct = rows["text"].unique()
    pages = layout.shape.pages(normalized(distinct))
    lengths = pages.list.len()
    place = rows["text"].cast(pl.Enum(distinct)).to_physical()
    rows = rows.with_columns(place=place, length=lengths.gather(place))
    rows = ledger.reject(rows, "no list of pages", pl.col("length").is_null())
    rows = ledger.drop(rows, "no page", pl.col("length") == 0)
    used = lengths.fill_null(0) > 0
    batch = SessionBatch.of_lists(pages.filter(used), pl.DataFrame())
    return replace(batch, rows=batch.rows[(used.cum_sum() - 1).gather(rows["place"])]), ledger


def _tight_separator(lines: pl.Series) -> str | None:
    """ "-" for "A-A-B" and "letters" for "AAB", where a few states recur."""
    states = lines.str.split("-").explode()
    dashed = 2 * int(lines.str.contains("[^ ]-[^ ]").sum()) > len(lines)
    if dashed and 2 * states.n_unique() <= len(states):
        # Pages between spaces may have dashes too, but then none follows itself.
        stays = any(re.search(r"(?:^|-)([^-]+)-\1(?:-|$)", line) for line in lines.head(200))
        chained = lines.str.contains("-.*-").any()
        return "-" if stays or (chained and not lines.str.contains(" ").any()) else None
    runs = sum(bool(re.fullmatch(r"[A-Z]*([A-Z])\1\1[A-Z]*", line)) for line in lines.head(200))
    return "letters" if 2 * runs > len(lines.head(200)) else None


def _with_missing(cells: pl.Series) -> pl.Series:
    """A missing state keeps its place, unless only more of them follow."""
    state = periods.state(pl.element().str.strip_chars().replace("", None))
    followed = state.is_not_null().cum_sum(reverse=True) > 0
    return cells.list.eval(state.fill_null(MISSING_STATE).filter(followed))


def _json_lists(lines: pl.Series) -> pl.Series:
    values = (nested.parse_json(line.strip()) or _python_list(line) for line in lines)
    texts = [
        "\0".join(filter(None, map(nested.as_text, value))) if isinstance(value, list) else None
        for value in values
    ]
    return pl.Series(texts, dtype=pl.String).str.split("\0").list.filter(pl.element() != "")


def _python_list(text: str) -> object:
    """pandas saves a list in a CSV cell as Python prints it."""
    try:
        return ast.literal_eval(text.strip())
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return None
