import gzip
import json

import pandas as pd
import polars as pl
import pytest

from dask_seqclust import InputError, read_sessions
from dask_seqclust.files import chunks

VISITS = [
    {"id": 1, "url": "/entry", "pages": [{"path": "/b", "ts": 9}, {"path": "/é", "ts": 8}]},
    {"id": 2, "url": "/entry", "pages": []},
    {"id": 3, "url": "/entry", "pages": [{"path": "/b", "ts": 7}]},
]


def test_a_visits_list_of_events_is_read_from_any_container(read, tmp_path, monkeypatch):
    monkeypatch.setattr(chunks, "CHUNK_BYTES", 50)
    pl.DataFrame(VISITS).write_parquet(tmp_path / "visits.parquet")
    for sessions in (
        read([json.dumps(visit) for visit in VISITS]),
        read(json.dumps(VISITS, indent=1, ensure_ascii=False)),
        read(f"// exported\n{json.dumps(VISITS)}"),
        read_sessions(tmp_path / "visits.parquet"),
        read_sessions(pd.DataFrame(VISITS)),
    ):
        assert list(sessions) == [["/b"], ["/é", "/b"]]


def test_a_json_array_that_is_cut_short_is_refused(read):
    with pytest.raises(InputError, match="cut short"):
        read(json.dumps(VISITS)[:-30])


def xes(*traces):
    def event(text):
        name, transition = text.split()
        values = {"concept:name": name, "lifecycle:transition": transition, "url": "/x"}
        return "".join(f'<string key="{key}" value="{value}"/>' for key, value in values.items())

    case = '<string key="concept:name" value="7"/><string key="team" value="red"/>'
    bodies = ("".join(f"<event>{event(text)}</event>" for text in trace) for trace in traces)
    return "<!-- made up --><log>" + "".join(f"<trace>{case}{b}</trace>" for b in bodies) + "</log>"


def test_an_xes_activity_counts_once_and_traces_stay_apart(read):
    log = xes(["a start", "a complete", "b COMPLETE"], ["b complete"])
    sessions = read(gzip.compress(log.encode()), keep_columns=["case:team"])
    assert list(sessions) == [["a", "b"], ["b"]]
    assert sessions.facts["session", "case:team"].rows() == [("7", "red"), ("7/2", "red")]
    with pytest.raises(InputError, match="XML is damaged"):
        read(log[:-20])


def test_a_table_from_r_may_have_spaces_and_no_name_for_its_rows(read):
    sessions = read('"T1" "T2" "T3"\n"7" "at home" "b" "b"\n"8" "b" "b" "%"\n')
    assert list(sessions) == [["at home", "b", "b"], ["b", "b"]]
    assert sessions.facts["session"].to_list() == ["7", "8"]


def test_matomos_csv_has_numbered_columns_for_a_visits_actions(read):
    fields = [f"{name} (actionDetails {at})" for at in range(3) for name in ("type", "url")]
    rows = ["5,action,/a,event,/a,action,/b", "6,action,/c,,,,"]
    assert list(read([",".join(["idVisit", *fields]), *rows])) == [["/a", "/b"], ["/c"]]


def test_ids_under_no_header_are_no_pages(read):
    rows = [f"{at // 3},{3 - at % 3},{'abc'[at % 3]}" for at in range(6)]
    assert list(read(rows)) == [["c", "b", "a"]] * 2
    with pytest.raises(InputError, match="first column looks like ids"):
        read([f"{at},a,b" for at in range(6)])


def test_a_label_may_stand_before_each_session(read):
    sessions = read(["x\ta b a b a b a b", "x\tb a b", "y\ta"], keep_columns=["label"])
    assert list(sessions) == [["a", "b"] * 4, ["b", "a", "b"], ["a"]]
    assert sessions.facts["label"].to_list() == ["x", "x", "y"]
    assert list(read(["s1,a > b", "s2,b"])) == [["a", "b"], ["b"]]
