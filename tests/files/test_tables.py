import csv
import io

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dask_seqclust.files.delimited import split_cells
from dask_seqclust.files.sources import find_sources
from dask_seqclust.files.spreadsheet import unguarded, write_csv
from dask_seqclust.files.tables import DAMAGED, LINE
from dask_seqclust.sessions.read.formats.opening import Opening
from dask_seqclust.sessions.read.options import Options


@pytest.fixture
def table(tmp_path):
    def saved_and_read(data):
        (tmp_path / "table").write_bytes(data)
        return Opening.of_text(find_sources(tmp_path / "table")[0], 2**20, Options()).table

    return saved_and_read


@pytest.mark.parametrize(
    "data",
    [
        'id,text\n1.10,"café, ""€"""\n007,\n'.encode(),
        'Export of 3 March;\r\n\r\nid;text\r\n1.10;café, "€"\r\n007;\r\nTotal;2\r\n'.encode(
            "cp1252"
        ),
        'id\ttext\n1.10\tcafé, "€"\n007\n'.encode("utf-16"),
        '{"id": 1.10, "text": "café, \\"€\\""}\n\n{"id": "007"}\n'.encode(),
    ],
)
def test_cells_are_text_as_it_was_written(table, data):
    assert table(data).sample.rows() == [("1.10", 'café, "€"'), ("007", None)]


def test_a_damaged_row_is_named(table):
    rows = table(b'id,text\n1,"a\nb"\n2,c,d\n3,e\n').rows
    assert rows.filter(DAMAGED)[LINE].to_list() == [3]


def test_formulas_are_guarded_and_come_back(tmp_path):
    texts = ["=1+1", " +1", "-a", "@b", "\tc", "'=d", "it's", "'e"]
    write_csv(pl.DataFrame({"=text": texts, "number": -1}), tmp_path / "safe.csv")
    saved = pl.read_csv(tmp_path / "safe.csv")
    assert saved["'=text"].to_list() == [*(f"'{text}" for text in texts[:6]), *texts[6:]]
    assert saved["number"].to_list() == [-1] * 8
    assert saved.select(unguarded(pl.first())).to_series().to_list() == texts


def test_a_long_cell_is_read_and_the_callers_csv_limit_stays(table):
    assert (
        table(b'id,text\n1,"' + b"a, " * 100_000 + b'b"\n').sample["text"].str.len_bytes()[0]
        == 300_001
    )
    assert csv.field_size_limit() == 131_072


@settings(deadline=None, derandomize=True)
@given(st.lists(st.lists(st.text('a, "\n').map(str.strip), min_size=2), min_size=1, max_size=4))
def test_cells_come_back_as_the_csv_module_wrote_them(rows):
    csv.writer(saved := io.StringIO(), lineterminator="\n").writerows(rows)
    lines = pl.Series(saved.getvalue().split("\n")[:-1])
    assert split_cells(lines, ",")["cells"].to_list() == rows
