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
        (",Details,Values\nid,T1,T2,T3\n1,a,b,c\n2,a,a,\n", JOURNEYS),
        ("id,age_2020,age_15,age_16,age_17\n1,44,a,b,c\n2,51,a,a,\n", JOURNEYS),
        ("id,T2,T3,T1\n1,b,c,a\n2,a,,a\n", JOURNEYS),
        ("id,T1,T2\n1,start,end\n2,end,start\n", [["start", "end"], ["end", "start"]]),
        ("a,b\nt1,t2\n", [["a", "b"], ["t1", "t2"]]),
        ("a,7\nuser,1,2\n7,b\n", [["a", "7"], ["user", "1", "2"], ["7", "b"]]),
        ("p1,p2,p3\np4,p5\n", [["p1", "p2", "p3"], ["p4", "p5"]]),
        ("1,2,3\n4,5\n", [["1", "2", "3"], ["4", "5"]]),
        ("t1,t2\nt1,t3,t2\n", [["t1", "t2"], ["t1", "t3", "t2"]]),
    ],
)
def test_a_header_of_steps_is_no_session(tmp_path, text, expected):
    (tmp_path / "wide.csv").write_text(text)
    assert list(sc.read_sessions(tmp_path / "wide.csv")) == expected


def test_ids_and_other_columns_are_kept(tmp_path):
    text = 'id,User,sex,note,T1,T2,T3\n007,u,f,"two\nlines",a,b,c\n8,v,m,,a,a,NA\n'
    (tmp_path / "wide.csv").write_text(text)
    sessions = sc.read_sessions(tmp_path / "wide.csv", keep_columns=["sex"])
    assert list(sessions) == JOURNEYS
    assert sessions.facts["session", "visitor", "sex"].rows() == [
        ("007", "u", "f"),
        ("8", "v", "m"),
    ]


def test_an_id_column_can_be_named(tmp_path):
    (tmp_path / "wide.csv").write_text("pid,a15,a16,a17\nx,a,b,c\ny,a,a,\n")
    sessions = sc.read_sessions(tmp_path / "wide.csv", session_column="pid")
    assert list(sessions) == JOURNEYS
    assert sessions.facts["session"].to_list() == ["x", "y"]


@pytest.mark.parametrize("custom", ["dimension1,dimension2", "v1,v2", "2025,2026"])
@pytest.mark.parametrize("header", ["user_id,timestamp,page", "session_id,device,event"])
def test_an_event_table_may_have_numbered_columns(tmp_path, header, custom):
    rows = [f"u,2026-01-01 10:0{at},{page},x,y" for at, page in enumerate("ab")]
    (tmp_path / "events.csv").write_text("\n".join([f"{header},{custom}", *rows]))
    assert list(sc.read_sessions(tmp_path / "events.csv")) == [["a", "b"]]


def test_numbered_columns_do_not_stand_in_for_an_unknown_page_column(tmp_path):
    (tmp_path / "events.csv").write_text("user_id,time,seite,prop1,prop2\nu,2026-01-01 10:00,a,x,y")
    with pytest.raises(sc.InputError, match="page_column="):
        sc.read_sessions(tmp_path / "events.csv")


def test_the_column_names_of_process_mining(tmp_path):
    rows = ["1,A,2026-01-01 10:00:00", "1,B,2026-01-02 10:00:00"]
    header = "case:concept:name,concept:name,time:timestamp"
    (tmp_path / "log.csv").write_text("\n".join([header, *rows]))
    assert list(sc.read_sessions(tmp_path / "log.csv")) == [["A", "B"]]
