import pytest

import dask_seqclust as sc

JOURNEYS = [["a", "b", "c"], ["a", "a"]]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("id,T1,T2,T3\n1,a,b,c\n2,a,a,\n", JOURNEYS),
        ('"","V1","V2","V3"\n"1","a","b","c"\n"2","a","a",NA\n', JOURNEYS),
        ("User ID;sex;2019;2020;2021\nu;f;a;b;c\nv;m;a;a;\n", JOURNEYS),
        ("# export\nstep_01\tstep_02\tstep_03\na\tb\tc\na\ta\t\n", JOURNEYS),
        ("Journeys\nid,T1,T2,T3,Remarks,\n1,a,b,c,good,\n2,a,a\n", JOURNEYS),
        ("sep=;\nT3;T2;T1;id\nc;b;a;1\n;a;a;2\n", JOURNEYS),
        ("p1,p2,p3\np4,p5\n", [["p1", "p2", "p3"], ["p4", "p5"]]),
        ("1,2,3\n4,5\n", [["1", "2", "3"], ["4", "5"]]),
        ("t1,t2\nt1,t3,t2\n", [["t1", "t2"], ["t1", "t3", "t2"]]),
    ],
)
def test_a_header_of_steps_is_no_session(tmp_path, text, expected):
    (tmp_path / "wide.csv").write_text(text)
    assert list(sc.read_sessions(tmp_path / "wide.csv")) == expected


def test_the_column_names_of_process_mining(tmp_path):
    rows = ["1,A,2026-01-01 10:00:00", "1,B,2026-01-02 10:00:00"]
    header = "case:concept:name,concept:name,time:timestamp"
    (tmp_path / "log.csv").write_text("\n".join([header, *rows]))
    assert list(sc.read_sessions(tmp_path / "log.csv")) == [["A", "B"]]
