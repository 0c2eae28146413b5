import io
import json
import zipfile
from datetime import UTC, datetime

import pandas as pd
import polars as pl
import pytest

from dask_seqclust import InputError, read_sessions

ROWS = [
    ("007", "2026-03-13 10:00:00", "/"),
    ("7", "2026-03-13 10:00:30", "NA"),
    ("007", "2026-03-13 10:01:00", "/größen"),
]
EXPECTED = [["/", "/größen"], ["NA"]]


def csv(header="user_id,timestamp,page", rows=ROWS, separator=","):
    return "".join(separator.join(row) + "\n" for row in [header.split(","), *rows])


def workbook(*sheets):
    """The least that a spreadsheet program opens. A number is a date."""
    space = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
    links = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"

    def cell(value):
        if isinstance(value, str):
            return f'<c t="inlineStr"><is><t>{value}</t></is></c>'
        return f'<c s="1"><v>{value}</v></c>'

    numbers = range(len(sheets))
    parts = {
        "[Content_Types].xml": "<Types/>",
        "_rels/.rels": f'<Relationships><Relationship Id="w" Type="{links}/officeDocument" '
        'Target="xl/workbook.xml"/></Relationships>',
        "xl/styles.xml": f'<styleSheet {space}><cellXfs><xf numFmtId="0"/><xf numFmtId="22"/>'
        "</cellXfs></styleSheet>",
        "xl/workbook.xml": f'<workbook {space} xmlns:r="{links}"><sheets>'
        + "".join(f'<sheet name="s{n}" sheetId="{n + 1}" r:id="r{n}"/>' for n in numbers)
        + "</sheets></workbook>",
        "xl/_rels/workbook.xml.rels": "<Relationships>"
        + "".join(
            f'<Relationship Id="r{n}" Type="{links}/worksheet" Target="worksheets/{n}.xml"/>'
            for n in numbers
        )
        + "</Relationships>",
    }
    for n, rows in enumerate(sheets):
        body = "".join(f"<row>{''.join(map(cell, row))}</row>" for row in rows)
        parts[f"xl/worksheets/{n}.xml"] = (
            f"<worksheet {space}><sheetData>{body}</sheetData></worksheet>"
        )
    saved = io.BytesIO()
    with zipfile.ZipFile(saved, "w") as archive:
        for name, text in parts.items():
            archive.writestr(name, text)
    return saved.getvalue()


RECORDS = [dict(zip(["user_id", "timestamp", "page"], row, strict=True)) for row in ROWS]
SAVED = {
    "upper case": csv("USER ID,TimeStamp,Page URL"),
    "camel case": csv("visitorId,eventTime,pagePath"),
    "units in the header": csv("User,Time (UTC),Path"),
    "tabs": csv(separator="\t"),
    "bars": csv(separator="|"),
    "spaces after commas": csv(separator=", "),
    "separator line": "sep=;\n" + csv(separator=";"),
    "title and total": "Page, user and time report\nMarch\n\n" + csv() + "Total,,3\n",
    "total and footer": csv() + "Grand Total,-,3\n\nExported by Ann\n",
    "half an emoji": [json.dumps({**record, "title": "\ud83d"}) for record in RECORDS],
    "two files joined": csv(rows=ROWS[:2]) + csv(rows=ROWS[2:]),
    "old Mac": csv().replace("\n", "\r"),
    "Windows-1252": csv().encode("cp1252"),
    "UTF-16": csv(separator="\t").replace("\n", "\r\n").encode("utf-16"),
    "decomposed accents": csv().replace("ö", "o\u0308"),
    "cells with breaks": csv("user,time,page,note", [(*row, '"a,\n""b"""') for row in ROWS]),
    "stray quotes": csv("user,note,time,page", [(u, '"5 inch', t, p) for u, t, p in ROWS], "\t"),
    "date and time apart": csv("user,date,time,page", [(u, *t.split(), p) for u, t, p in ROWS]),
    "other status and method": csv(
        "user,time,page,status,method", [(*r, "new", "card") for r in ROWS]
    ),
    "address beside user": csv(
        "user,time,page,ip", [(*r, f"10.0.0.{n}") for n, r in enumerate(ROWS)]
    ),
    "lookalike names": csv(
        "user,time,event,agent,location", [(*row, "chatbot", "Paris") for row in ROWS]
    ),
    "user after login": csv(
        "user_id,device_id,time,page", [("", *r) for r in ROWS[:2]] + [("m", *ROWS[2])]
    ),
    "JSON lines": [json.dumps(record) for record in RECORDS],
    "JSON array": json.dumps(RECORDS, indent=2),
    "workbook": workbook(
        [["Notes"], ["none", "here"]],
        [["Report"], [], ["User", "Time", "Page"]]
        + [[u, 46094 + 10 / 24 + n / 2880, p] for n, (u, _, p) in enumerate(ROWS)]
        + [["Total", "", "3"]],
    ),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_table_reads_the_same_however_it_was_saved(read, name):
    sessions = read(SAVED[name])
    assert list(sessions) == EXPECTED
    assert sessions.facts["visitor"].to_list() == ["007", "7"]
    assert sessions.facts["start"][0] == datetime(2026, 3, 13, 10, tzinfo=UTC)
    assert sessions.facts["duration"].to_list() == [60, 0]


def test_frames_and_parquet_read_as_files_do(tmp_path):
    import dask.dataframe as dd

    frame = pd.DataFrame(RECORDS)
    frame["timestamp"] = pd.to_datetime(frame["timestamp"], utc=True).dt.tz_convert("Asia/Tokyo")
    frame["page"] = frame["page"].astype("category")
    frame["odd"] = [1, "a", None]
    frame.drop(columns="odd").to_parquet(tmp_path / "events.parquet")
    tidy = frame.drop(columns="odd")
    for given in (
        frame,
        frame.set_index("timestamp"),
        dd.from_pandas(tidy, npartitions=3),
        pl.from_pandas(tidy),
        tmp_path / "events.parquet",
    ):
        sessions = read_sessions(given)
        assert list(sessions) == EXPECTED
        assert sessions.facts["start"][0] == datetime(2026, 3, 13, 10, tzinfo=UTC)


def test_exports_join_though_one_is_empty_or_ordered_otherwise(tmp_path):
    (tmp_path / "1.csv").write_text(csv(rows=ROWS[:2]))
    (tmp_path / "2.csv").write_text(csv(rows=[]))
    (tmp_path / "3.csv").write_text(csv("page,time,user", [ROWS[2][::-1]]))
    assert list(read_sessions(tmp_path)) == list(read_sessions(RECORDS)) == EXPECTED
    (tmp_path / "4.txt").write_text("a b c\n")
    with pytest.raises(InputError, match="different kinds"):
        read_sessions(tmp_path)


def test_numbers_in_a_frame_are_text():
    frame = pd.DataFrame({"session": [1.0, None, 1.0], "page": [7, 8, 9]})
    sessions = read_sessions(frame)
    assert (list(sessions), sessions.facts["session"].to_list()) == ([["7", "9"]], ["1"])


def test_another_encoding_is_named(read):
    saved = "session,page\ns,/корзина\n".encode("cp1251")
    assert list(read(saved, encoding="cp1251")) == [["/корзина"]]
    with pytest.raises(InputError, match="unknown encoding"):
        read(saved, encoding="klingon")


def test_unusual_columns_are_named_by_options(read):
    with pytest.raises(
        InputError, match=r'no page column among "uid", "ts", "screen".*page_column='
    ):
        read(csv("uid,ts,screen"))
    with pytest.raises(InputError, match="no page column"):
        read(csv("wer,wann,wo"))
    with pytest.raises(InputError, match='no column "where"'):
        read(csv(), page_column="where")
    named = {"visitor_column": "wer", "time_column": "WANN", "page_column": "wo"}
    first = read(csv("wer,wann,wo"), **named)
    assert list(first) == EXPECTED
    assert list(read(csv("wer,wann,wo"), rules=first.rules)) == EXPECTED
    assert list(read(csv(), rules=first.rules)) == EXPECTED


def test_events_need_no_urls_and_sessions_no_times(read):
    lines = ["Session,Event", "b,Sign up?", "a,Open #1", "b,video/play", "b,app.js"]
    sessions = read(lines)
    assert list(sessions) == [["Sign up?", "video/play", "app.js"], ["Open #1"]]
    assert sessions.facts["session"].to_list() == ["b", "a"]
    assert list(read(["page,session", "Cart,s", "Total,s"])) == [["Cart", "Total"]]
    assert list(read(["session,page", "1,Cart", "1,Total"])) == [["Cart", "Total"]]
    assert list(read(["session,step,page", "a,10,c", "a,2,b", "a,1,a"])) == [["a", "b", "c"]]


def test_session_ids_may_be_per_user_and_a_user_may_appear_midway(read):
    lines = ["user,session,page", "u,1,a", "v,1,b", ",x,c", "w,x,d", "u,1,e"]
    sessions = read(lines)
    assert list(sessions) == [["a", "e"], ["b"], ["c", "d"]]
    assert sessions.facts["session"].to_list() == ["u/1", "v/1", "x"]
    assert sessions.facts["visitor"].to_list() == ["u", "v", "w"]


def test_kept_columns_hold_each_sessions_first_value(read):
    lines = ["session,page,Device", "a,x,", "a,y,phone", "b,x,desktop", "a,z,tablet"]
    assert read(lines, keep_columns=["device"]).facts["device"].to_list() == ["phone", "desktop"]
    with pytest.raises(InputError, match="choose a column that groups"):
        read(lines, keep_columns=["Session"])


def ga4(second, name, page):
    def parameter(key, text=None, number=None):
        return {"key": key, "value": {"string_value": text, "int_value": number}}

    return {
        "event_timestamp": 1772532000_000000 + second * 10**6,
        "event_name": name,
        "event_params": [parameter("ga_session_id", number=1), parameter("page_location", page)],
        "user_pseudo_id": "1.10",
        "device": {"category": "mobile", "web_info": {"hostname": "a.example"}},
    }


def test_ga4_is_read_from_json_parquet_and_csv_with_json_cells(read, tmp_path):
    events = [
        ga4(0, "page_view", "https://a.example/"),
        ga4(1, "purchase", "https://a.example/"),
        ga4(9999, "page_view", "https://a.example/b?c=d"),
    ]
    pl.DataFrame(events).write_parquet(tmp_path / "ga4.parquet")
    cells = pd.DataFrame(events).map(lambda v: json.dumps(v) if isinstance(v, list | dict) else v)
    lines = [json.dumps(event) for event in events]
    for sessions in (
        read(lines, keep_columns=["device.category"]),
        read(cells.to_csv(index=False), keep_columns=["device.category"]),
        read_sessions(tmp_path / "ga4.parquet", keep_columns=["device.category"]),
        read_sessions(pd.read_parquet(tmp_path / "ga4.parquet"), keep_columns=["device.category"]),
    ):
        assert list(sessions) == [["/", "/b"]]
        assert sessions.facts["device.category"].to_list() == ["mobile"]
    assert list(read(lines, events="all")) == [["/", "purchase", "/b"]]
    assert list(read(lines, events=["purchase"])) == [["purchase"]]


def test_an_export_without_page_views_is_read_by_event_names(read):
    def mixpanel(name, time, insert):
        fields = {"distinct_id": 7, "time": time, "$insert_id": insert, "$current_url": "/app"}
        return json.dumps({"event": name, "properties": fields})

    lines = [mixpanel("Play", 2, "b"), mixpanel("Sign up", 1, "a"), mixpanel("Play", 2, "b")]
    sessions = read(lines)
    assert list(sessions) == [["Sign up", "Play"]]
    assert sessions.reading["dropped"] == {"duplicate": 1}


def test_page_views_that_start_late_still_decide(read):
    rows = ["user,time,event,page", *["u,1,ping,/a"] * 2500, "u,2,page_view,/b"]
    assert list(read(rows)) == [["/b"]]


def test_snowplows_enriched_events_have_no_header(read):
    def enriched(number, event, page):
        fields = [""] * 131
        fields[5:7] = event, f"c6ef3124-b53a-4b13-a233-0088f79dcbc{number}"
        fields[15], fields[29], fields[123] = "u", f"https://a.example{page}", "s"
        fields[124] = f"2026-03-03 10:00:0{9 - number}.000"
        return "\t".join(fields)

    lines = [
        enriched(1, "page_view", "/b"),
        enriched(2, "page_ping", "/"),
        enriched(3, "page_view", "/"),
    ]
    assert list(read(lines)) == [["/", "/b"]]
