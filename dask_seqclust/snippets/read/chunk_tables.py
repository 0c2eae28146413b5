"""Reads one chunk, of any kind of input, as a table and then as rows."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import polars as pl

from dask_seqclust.files import nested, tables
from dask_seqclust.files.chunks import Chunk, Cutting
from dask_seqclust.files.tables import DAMAGED, FILLER, LINE, Delimited
from dask_seqclust.snippets.read.fields.query_column import guess_query_column
from dask_seqclust.snippets.read.fields.roles import (
    RoleColumns,
    find_roles,
    is_known,
    own_columns,
    refuse_missing,
)
from dask_seqclust.snippets.read.formats.cutting import chunk_text
from dask_seqclust.snippets.read.formats.json_text import json_values
from dask_seqclust.snippets.read.formats.responses import ERROR, NO_RESULTS, RESPONSE, result_table
from dask_seqclust.snippets.read.formats.xml_text import xml_values
from dask_seqclust.snippets.read.rows import Excerpt, Origin, excerpt_of, role_values

_DAMAGE = "more cells than columns; mend or quote the line"


@dataclass(frozen=True)
class ChunkReader:
    """`roles` are those of the input's first chunk, which later ones must follow."""

    form: "Form"
    origin: Origin
    given: Mapping[str, str]
    encoding: str | None = None
    roles: RoleColumns | None = None
    header: Delimited | None = None

    def __call__(self, chunk: Chunk) -> Excerpt:
        table = self.form(self, chunk)
        lines = _line_count(chunk.data) if isinstance(chunk.data, bytes) else 0
        return excerpt_of(table, self._roles_in(table), self.given, self.origin, lines)

    def sniffed(self, chunks: Iterable[Chunk]) -> "ChunkReader":
        """With the header and roles of the first chunk that has any, for all to be read alike."""
        reader = self
        for chunk in chunks:
            if self.form is from_delimited and not reader.header:
                reader = replace(reader, header=reader.find_header(chunk))
            if any((roles := reader._roles_in(reader.form(reader, chunk))).values()):
                return replace(reader, roles=roles)
        return reader

    def _roles_in(self, table: pl.DataFrame) -> RoleColumns:
        found = find_roles(table, self.given)
        if self.roles:
            kept = {role: [c for c in self.roles[role] if c in table.columns] for role in found}
            return {role: list(dict.fromkeys(kept[role] + found[role])) for role in found}
        if table.is_empty() or (NO_RESULTS in table.columns and not own_columns(table)):
            return found
        in_responses = RESPONSE in table.columns
        # A response names its query outside its results.
        wanted = {k: v for k, v in self.given.items() if not (in_responses and k == "query")}
        refuse_missing(found, wanted, own_columns(table), self.origin.name)
        if not (found["query"] or self.origin.terms or in_responses):
            texts = (role_values(table, found[role]).fill_null("") for role in ("title", "snippet"))
            text = pl.select(pl.concat_str(*texts, separator=" ")).to_series()
            found["query"] = guess_query_column(table, found, text, self.origin.name)
        return found

    def find_header(self, chunk: Chunk) -> Delimited:
        return Delimited.sniff(self.lines(chunk), partial(is_known, given=self.given))

    def lines(self, chunk: Chunk) -> pl.Series:
        return Cutting(self.encoding).lines(chunk.data, self.origin.name)


Form = Callable[[ChunkReader, Chunk], pl.DataFrame]


def from_json(reader: ChunkReader, chunk: Chunk) -> pl.DataFrame:
    name = reader.origin.name
    part = f"{name}, after byte {chunk.offset:,}" if chunk.offset else name
    return result_table(json_values(chunk_text(chunk, name, reader.encoding), part), reader.given)


def from_xml(reader: ChunkReader, chunk: Chunk) -> pl.DataFrame:
    text = chunk_text(chunk, reader.origin.name, reader.encoding)
    return result_table(xml_values(text), reader.given)


def from_delimited(reader: ChunkReader, chunk: Chunk) -> pl.DataFrame:
    header = reader.header or reader.find_header(chunk)
    rows = header.rows(reader.lines(chunk), None, first=not chunk.offset)
    return _data_rows(rows, reader.given)


def from_sheet(reader: ChunkReader, chunk: Chunk) -> pl.DataFrame:
    return _data_rows(chunk.data, reader.given)


def from_frame(reader: ChunkReader, chunk: Chunk) -> pl.DataFrame:
    frame = chunk.data
    if isinstance(frame, list):
        return result_table(frame, reader.given)
    if isinstance(frame, pl.DataFrame):  # embeddings would be large as text
        frame = frame.drop(pl.selectors.list(pl.selectors.float()), pl.selectors.array())
    return _data_rows(tables.frame_rows(frame, None).drop(LINE), reader.given)


def _data_rows(rows: pl.DataFrame, given: Mapping[str, str]) -> pl.DataFrame:
    damage = pl.when(DAMAGED).then(pl.lit(_DAMAGE)).alias(ERROR)
    table = rows.filter(~pl.col(FILLER)).with_columns(damage).drop(FILLER, DAMAGED)
    holders = [name for name in own_columns(table) if _holds_objects(table[name])]
    if not holders:
        return table
    # Cells with objects are read as JSON is, which also finds whole responses in them.
    inner = tuple(f"{name}." for name in holders)
    records = table.drop(name for name in table.columns if name.startswith(inner))
    return result_table(map(partial(_parsed, holders), records.iter_rows(named=True)), given)


def _holds_objects(column: pl.Series) -> bool:
    if column.dtype != pl.String:
        return False
    cells = column.drop_nulls().head(100)
    objects = cells.filter(cells.str.contains(r'^\[?\s*\{\s*"'))
    is_json = cells.str.contains(r"^[\[{]").all()
    return is_json and len(objects) > 0 and nested.parse_json(objects[0]) is not None


def _parsed(holders: list[str], row: dict[str, Any]) -> dict[str, Any]:
    return row | {name: nested.parse_json(row[name] or "") for name in holders}


def _line_count(data: bytes) -> int:
    return data.count(b"\n") or data.count(b"\r")
