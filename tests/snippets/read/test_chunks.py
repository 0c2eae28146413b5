"""An input that is cut into many chunks must read as it does in one."""

import gzip
import json
import random

import dask.dataframe as dd
import pandas as pd
import pytest

from dask_seqclust.errors import InputError
from dask_seqclust.files import chunks
from dask_seqclust.snippets.read import frames, graph, inputs, read_queries
from dask_seqclust.snippets.read.formats import cutting

ROWS = [
    {"query": f"q{number // 4}", "snippet": f'caf\u00e9 "{number}" }}, {{ ] \\'}
    for number in range(24)
]
random.Random(0).shuffle(ROWS)
NAMES = list(dict.fromkeys(row["query"] for row in ROWS))
TEXTS = [[row["snippet"] for row in ROWS if row["query"] == name] for name in NAMES]
RESPONSES = [{"results": [{"snippet": text} for text in texts]} for texts in TEXTS]
SEARCHES = "".join(
    f"<searchresult><query>{name}</query>"
    + "".join(f"<document><snippet>{text}</snippet></document>" for text in texts)
    + "</searchresult>"
    for name, texts in zip(NAMES, TEXTS, strict=True)
)
FILES = {
    "a.csv": pd.DataFrame(ROWS).to_csv(index=False).encode(),
    "a.jsonl": "\n".join(map(json.dumps, ROWS)).encode(),
    "a.json.gz": gzip.compress(json.dumps(ROWS).encode()),
    "a.json": json.dumps(ROWS, indent=1).encode("utf-16"),
    "a.xml": f'<?xml version="1.0"?><all>{SEARCHES}</all>'.encode(),
}


@pytest.fixture(autouse=True)
def _small(monkeypatch):
    monkeypatch.setattr(chunks, "CHUNK_BYTES", 420)
    monkeypatch.setattr(frames, "FRAME_ROWS", 7)
    monkeypatch.setattr(graph, "BLOCK_ROWS", 8)


def texts_of(queries):
    return [[result.snippet for result in query.results] for query in queries]


@pytest.mark.parametrize("name", FILES)
def test_scattered_rows_meet_in_order_of_first_appearance(read, name):
    queries = read(name, FILES[name])
    assert ([query.name for query in queries], texts_of(queries)) == (NAMES, TEXTS)


def test_frames_on_a_cluster(client):
    frame = pd.DataFrame(ROWS)
    for given in (ROWS, frame, dd.from_pandas(frame, npartitions=3)):
        assert texts_of(read_queries(given)) == TEXTS


def test_blocks_grow_where_rows_would_move_too_often(read, monkeypatch):
    monkeypatch.setattr(graph, "BLOCK_ROWS", 1)
    monkeypatch.setattr(graph, "MOST_MOVES", 0)
    found = graph.read_blocks(inputs.find_inputs(ROWS, inputs.ReadingOptions()))
    assert len(found.blocks) < len(NAMES)
    assert texts_of(query for block in found.blocks for query in block.compute()) == TEXTS


@pytest.mark.parametrize("indent", [None, 1])
def test_responses_are_numbered_across_chunks(read, indent):
    queries = read("a.json", "\n".join(json.dumps(one, indent=indent) for one in RESPONSES))
    assert [query.name for query in queries] == [f"a {number}" for number in range(1, 7)]
    assert texts_of(queries) == TEXTS


def test_a_faulty_row_fails_its_query_and_names_its_line(read):
    lines = ["query,snippet", *["good,a text of some length"] * 40, "bad,one,two", ",lost"]
    good, bad, blank = read("a.csv", "\n".join(lines))
    assert (len(good.ids), good.error) == (40, None)
    assert "a.csv, line 42: more cells than columns" in bad.error
    assert 'a.csv, line 43: the result "lost" has no query' in blank.error


@pytest.mark.parametrize(
    ("name", "start"),
    [
        ("a.csv.gz", b"query,snippet\nq,"),
        ("a.jsonl.gz", b'{"snippet": "x"}\n{"snippet": "'),
        ("a.json.gz", b'[\n{"snippet": "'),
        ("a.xml.gz", b"<searchresult><query>"),
    ],
)
def test_an_endless_record_is_refused_before_its_end_is_read(read, monkeypatch, name, start):
    monkeypatch.setattr(chunks, "CHUNK_BYTES", 2**19)
    monkeypatch.setattr(cutting, "MAX_ROW_BYTES", 2**20)
    monkeypatch.setattr(cutting, "MAX_RECORD_BYTES", 2**20)
    truncated = gzip.compress(start + b"x" * 2**23)[:-20]  # reading it all would be another error
    with pytest.raises(InputError, match="longer than the limit of 1 MB"):
        read(name, truncated)
