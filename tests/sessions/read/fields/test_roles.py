import pytest

from dask_seqclust import InputError, read_sessions

# Newest first, so that the file's order is wrong.
EVENTS = [(person, step, f"/{person}{step}") for step in (4, 3, 2, 1) for person in "abc"]
EXPECTED = [[f"/{person}{step}" for step in (1, 2, 3, 4)] for person in "abc"]


def table(header, row):
    """In `row`, {n} counts forwards in time, {back} backwards, and {row} the rows."""
    rows = (
        row.format(who=who, n=n, back=9 - n, page=page, row=at)
        for at, (who, n, page) in enumerate(EVENTS)
    )
    return [header, *rows] if header else list(rows)


TIME = "2026-03-03 10:0{n}:00"
READ = {
    "user,wann,page": f"{{who}},{TIME},{{page}}",
    "session,page,logged": "{who},{page},177253200{n}000",
    "user,time,seen,page": f"{{who}},{{back}},{TIME},{{page}}",
    "user,day,clock,page": "{who},2026-03-03,10:0{n}:00,{page}",
    "user,year,month,day,hour,minute,page": "{who},2026,3,3,10,{n},{page}",
    "user,year,month,day,time,page": "{who},2026,3,3,10:0{n},{page}",
    "user,date,hour,min,sec,page": "{who},20260303,9,59,{n},{page}",
    "user,date,time,page": "{who},2026-03-03,3600{n},{page}",
    "uid,date,time,page": "{who},20260303,100{n}00,{page}",
    "user,date,seconds,page": "{who},2026-03-03,1{n},{page}",
    "session,date,step,page": "{who},2026-03-03,{n},{page}",
    "session,start_time,offset_ms,page": "{who},2026-03-03 10:00:00,{n}000,{page}",
    "session,time,clicked,page": f"{{who}},2026-03-03 10:00:00,{TIME},{{page}}",
    "session,date,click_no,page": "{who},2026-03-03,{n},{page}",
    "session,date,hh,mm,ss,page": "{who},2026-03-03,10,{n},{back},{page}",
    "session,date,hours,minutes,seconds,page": "{who},2026-03-03,10,{n},{back},{page}",
    "user,at_year,at_month,at_day,at_hour,at_min,page": "{who},2026,3,3,10,{n},{page}",
    "session,hour,minute,page": "{who},10,{n},{page}",
    "user,time,page": "{who},10:0{n}:00,{page}",
    "session,elapsed,page": "{who},00:0{n}:10,{page}",
    "user,created_at,seen,page": f"{{who}},2020-01-01 09:00:00,{TIME},{{page}}",
    "user,time,original_timestamp,page": f"{{who}},{TIME},2026-03-03 10:0{{back}}:00,{{page}}",
    "user,start_time,end_time,page": f"{{who}},{TIME},2026-03-03 11:0{{back}}:00,{{page}}",
    "session,nr,page": "{who},{n},{page}",
    "user,time,received_at,page": f"{{who}},{TIME},2026-03-03 11:0{{back}}:00,{{page}}",
    "user,time,published,page": f"{{who}},{TIME},2020-0{{back}}-03 11:00:00,{{page}}",
    "user,time,page,url": f"{{who}},{TIME},{{back}},{{page}}",
    "user,time,url,screen_name": f"{{who}},{TIME},/app,{{page}}",
    "client_id,customer_id,time,page": f"shop,{{who}},{TIME},{{page}}",
    "uid,customer_id,time,page": f"{{row}},{{who}},{TIME},{{page}}",
    "id,timestamp,state": f"{{who}},{TIME},{{page}}",
    "session step page": "{who} {n} {page}",
    "": f"{{who}}\t{TIME}\t{{page}}",
}
REFUSED = {
    "user,time,client_time,page": (
        f"{{who}},2026-03-03 10:0{{back}}:00,{TIME},{{page}}",
        {"time_column": "client_time"},
    ),
    "case,begun,done,activity": (
        f"{{who}},2026-03-03 10:0{{back}}:00,{TIME},{{page}}",
        {"time_column": "done"},
    ),
    "user,time,url,target": (f"{{who}},{TIME},/collect,{{page}}", {"page_column": "target"}),
    "user,time,page,browser_key": (
        f"web,{TIME},{{page}},{{who}}",
        {"visitor_column": "browser_key"},
    ),
    "sid,user,time,page": (f"{{row}},{{who}},{TIME},{{page}}", {"session_column": "none"}),
    "uid,time,page,wer": (f"{{row}},{TIME},{{page}},{{who}}", {"visitor_column": "wer"}),
    "session,seconds,page": ("{who},{n}0,{page}", {"time_column": "seconds"}),
    "user,time,page": ("{who},2026-03-0{n} 10:00:00,{page}", {"gap": "48h"}),
    "": (f"{{who}},{TIME},view,p{{who}}{{n}}", {"page_column": "4"}),
}


@pytest.mark.parametrize("header", READ)
def test_a_table_with_one_plausible_reading_is_read(read, header):
    assert sorted(read(table(header, READ[header]))) == EXPECTED


@pytest.mark.parametrize("header", REFUSED)
def test_a_doubt_names_the_option_that_settles_it(read, header):
    row, options = REFUSED[header]
    [(option, value)] = options.items()
    with pytest.raises(InputError, match=f"{option}=") as refusal:
        read(table(header, row))
    assert option == "gap" or value in str(refusal.value)
    settled = sorted(read(table(header, row), **options))
    assert [[page[-2:] for page in pages] for pages in settled] == [
        [page[-2:] for page in pages] for pages in EXPECTED
    ]


@pytest.mark.parametrize("mark", [" > ", ">", " -> ", "|", ";", " "])
@pytest.mark.parametrize("name", ["path", "route"])
def test_a_page_full_of_separators_is_a_session(read, name, mark):
    sessions = [["/", "/shop", "/cart"], ["/shop"], ["/", "/cart", "/", "/shop"]]
    rows = [f"s{at},{mark.join(pages)}" for at, pages in enumerate(sessions)]
    assert list(read([f"session_id,{name}", *rows])) == sessions


def test_a_user_may_have_several_journeys(read):
    rows = ["u,2026-03-03 10:00,a > b > a", "u,2026-03-04 10:00,b > c"]
    assert list(read(["user_id,time,path", *rows])) == [["a", "b", "a"], ["b", "c"]]


def test_a_session_without_dates_may_pass_midnight_and_has_no_start(read):
    sessions = read(["session,time,page", "s,00:01:00,/b", "s,23:58:00,/a"])
    assert list(sessions) == [["/a", "/b"]]
    assert sessions.table["duration"].tolist() == [180]
    assert "start" not in sessions.table or sessions.table["start"].isna().all()


def test_visitors_times_without_dates_must_be_one_days(read):
    rows = [f"u,{hour}:00:00,/{hour}" for _ in range(2) for hour in range(10, 16)]
    with pytest.raises(InputError, match="several days"):
        read(["user,time,page", *rows])


def test_a_no_break_space_makes_no_other_visitor(read):
    rows = ["a b,2026-03-03 10:00,/a", "a\xa0b,2026-03-03 10:01,/b"]
    assert list(read(["user,time,page", *rows])) == [["/a", "/b"]]


@pytest.mark.parametrize(
    "row",
    [
        "s{who}1,{n},{page}",
        f"{{row}},{{who}},{TIME},{{page}}",
        f"{{who}},{TIME},https://b.example/,{{page}}",
        "{who}\t{page}\t87253200{n}",
        "{who}::{page}::5::97253200{n}",
    ],
)
def test_columns_without_a_header_are_known_by_their_values(read, row):
    assert sorted(read(table("", row))) == EXPECTED


def test_a_pages_name_may_have_an_arrow(read):
    lines = ["session,page", "s,Shop > Tea", "s,Shop > Cart", "t,Shop > Tea"]
    assert list(read(lines)) == [["Shop > Tea", "Shop > Cart"], ["Shop > Tea"]]


def test_events_that_two_exports_share_count_once_but_equal_sequences_all_count(tmp_path):
    header, *rows = table("user,time,page", f"{{who}},{TIME},{{page}}")
    for name, some in (("1.csv", rows[:9]), ("2.csv", [*rows[3:], rows[3]])):
        (tmp_path / name).write_text("\n".join([header, *some]))
    sessions = read_sessions(tmp_path)
    assert sorted(sessions) == [["/a1", "/a2", "/a3", "/a3", "/a4"], *EXPECTED[1:]]
    assert sessions.reading["dropped"]["duplicate in another file"] == 6
    for name in ("1.csv", "2.csv"):
        (tmp_path / name).write_text("a b\n")
    assert list(read_sessions(tmp_path)) == [["a", "b"]] * 2


def test_numbers_may_be_spelled_as_a_spreadsheet_does(read):
    rows = ["1;2016-05-09;1.234.567;d", "1;2016-05-09;727 073;c", "1;2016-05-09;5.611;b"]
    assert list(read(["session;date;timeframe;item", *rows, "1;2016-05-09;9E+02;a"])) == [[*"abcd"]]
    umami = ["session_id,visit_id,url_path,event_type", "u,v,/a,1.0", "u,v,/a,2.0"]
    assert list(read(umami)) == [["/a"]]


def test_a_measurement_does_not_order_events(read):
    rows = ["s,a,3,5", "s,b,1,5", "s,c,2,1"]
    assert list(read(["session,item,rating,seconds", *rows])) == [["a", "b", "c"]]
