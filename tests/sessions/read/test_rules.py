import gzip
import json
import random

import polars as pl
import pytest

from dask_seqclust import InputError, read_sessions
from dask_seqclust.files import chunks
from dask_seqclust.sessions.read import sessionize
from dask_seqclust.sessions.read.account import describe_reading
from dask_seqclust.sessions.read.fields.bots import are_bots
from tests.sessions.read.lines import FIREFOX, hit

MIXED = [
    hit("/"),
    hit("/cached", 1, status=304),
    hit("/login", 2, method="POST", status=302),
    hit("/moved", 3, status=302),
    hit("/missing", 4, status=404),
    hit("/peek", 5, method="HEAD"),
    hit("/site.CSS?v=1", 6),
    hit("/crawled", 7, agent="Googlebot/2.1"),
    '2026/03/03 10:00:08 [error] 7#7: *1 open() failed, request: "GET /x HTTP/1.1"',
    '192.0.2.1 - - [03/Mar/2026:10:00:09 +0000] "\\x16\\x03\\x01" 400 157 "-" "-"',
    "",
    hit("/", 10),
]


def test_each_line_is_kept_or_dropped_for_a_reason(read):
    sessions = read(MIXED)
    assert list(sessions) == [["/", "/cached", "/login", "/"]]
    expected = {"no request": 3, "status": 2, "method": 1, "asset": 1, "bot": 1}
    assert sessions.reading["dropped"] == expected
    assert (
        "12 lines read = 4 kept + 8 dropped (no request: 3" in describe_reading(sessions.reading)[2]
    )


@pytest.mark.parametrize(
    ("options", "pages"),
    [
        ({"statuses": "3xx,404"}, ["/cached", "/login", "/moved", "/missing"]),
        ({"methods": ["head"]}, ["/peek"]),
        ({"keep_assets": True}, ["/", "/cached", "/login", "/site.CSS", "/"]),
        ({"keep_bots": True}, ["/", "/cached", "/login", "/", "/crawled"]),
        (
            {"since": "2026-03-03T10:00:01", "until": "2026-03-03T11:00:10+01:00"},
            ["/cached", "/login"],
        ),
    ],
)
def test_each_rule_is_an_option(read, options, pages):
    assert [page for session in read(MIXED, **options) for page in session] == pages


@pytest.mark.parametrize(
    "options",
    [
        {"gap": "soon"},
        {"gap": -1},
        {"since": "March"},
        {"timezone": "Mars"},
        {"keep_bots": "some"},
        {"group": "some"},
        {"depth": 0},
        {"statuses": "ok"},
        {"since": "2026-03-04", "until": "2026-03-04"},
    ],
)
def test_a_bad_option_is_named(read, options):
    with pytest.raises(InputError, match=next(iter(options))):
        read(MIXED, **options)


def test_sessions_agree_with_a_plain_loop_across_files_and_parts(tmp_path, monkeypatch):
    draw = random.Random(0)
    hits = [
        (draw.randrange(30) * 300, f"10.0.0.{draw.randrange(20)}", draw.choice("AB"), page)
        for page in (f"/{n % 4}-{n // 100}" for n in range(400))
    ]
    expected, last = [], {}
    for second, address, agent, page in sorted(hits, key=lambda request: request[0]):
        before, pages = last.get((address, agent), (None, None))
        if before is None or second - before > 900:
            expected.append(pages := [])
        pages.append(page)
        last[address, agent] = second, pages
    lines = [
        hit(page, second, address, agent=agent) + "\n" for second, address, agent, page in hits
    ]
    (tmp_path / "access.log.10.gz").write_bytes(gzip.compress("".join(lines[:100]).encode()))
    (tmp_path / "access.log.2").write_text("".join(lines[100:200]))
    (tmp_path / "access.log").write_text("".join(lines[200:]))
    (tmp_path / "error.log").write_text("2026/03/03 10:00:00 [notice] 1#1: start\n")
    monkeypatch.setattr(chunks, "CHUNK_BYTES", 6000)
    monkeypatch.setattr(sessionize, "PART_EVENTS", 150)
    sessions = read_sessions(tmp_path, gap=15)
    assert sorted(sessions) == sorted(expected)
    assert sessions.facts["start"].is_sorted()
    assert sessions.reading["dropped"] == {"no request": 1}
    assert sessions.reading["files_without_requests"] == [str(tmp_path / "error.log")]


def test_unreadable_lines_are_named_and_too_many_stop_the_reading(read, monkeypatch):
    monkeypatch.setattr(chunks, "CHUNK_BYTES", 1000)
    lines = [hit("/", second) for second in range(40)]
    lines[17], lines[33] = lines[17][:50], lines[33].replace("Mar", "Xyz")
    named = read(lines).reading["unreadable"]
    assert [bad["line"] for bad in named] == [18, 34]
    with pytest.raises(InputError, match=r"input.txt, line 18: .* 3 of 41 .* over 5%"):
        read([*lines, lines[17]])


def test_nothing_left_names_the_cause(read):
    with pytest.raises(InputError, match=r"nothing is left .*bot: 1.*keep_bots="):
        read([hit("/", agent="curl/8.0")])


def test_an_overlong_line_is_refused(read):
    with pytest.raises(InputError, match="longer than the limit of 1 MB"):
        read([hit("/"), hit("/" + "a" * 2**20)])


def test_a_log_may_open_with_a_flood_of_messages_or_of_nuls(read):
    notices = ["2026/03/03 09:59:00 [notice] 1#1: signal process started"] * 6000
    assert list(read([*notices, hit("/")])) == [["/"]]
    assert list(read("\0" * 2**21 + hit("/"))) == [["/"]]


def test_a_visitor_is_an_opaque_number_unless_asked_for(read):
    lines = [hit("/", 5, "192.0.2.77"), hit("/", 0, "192.0.2.99"), hit("/", 9000, "192.0.2.99")]
    sessions = read(lines)
    assert sessions.facts["visitor"].to_list() == [0, 1, 0]
    assert "192.0.2" not in json.dumps([sessions.reading, sessions.rules])
    shown = read(lines, keep_visitors=True)
    assert shown.facts["visitor"][0] == f"192.0.2.99 {FIREFOX}"
    assert read(lines, rules=shown.rules).facts["visitor"].to_list() == [0, 1, 0]


def test_a_log_saved_as_a_table_hides_addresses_and_cookies(read):
    lines = [
        "ip,session_id,time,url,status",
        "192.0.2.1,c00kie,1,/a,200",
        "192.0.2.2,c00kie,2,/b,200",
    ]
    for sessions in (read(lines), read(lines, visitor_column="ip")):
        assert list(sessions) == [["/a", "/b"]]
        assert sessions.facts.select("session", "visitor").rows() == [(0, 0)]


def test_short_and_long_sessions_are_marked_and_never_cut(read):
    sessions = read(["a", "a a b", " ".join(["a", "b"] * 10_001), "c c"], min_length=2)
    assert sessions.facts["reason"].to_list() == ["too-short", None, "too-long", None]
    assert len(sessions[2]) == 20_002
    collapsed = read(["a", "a a b a", "c c"], min_length=2, collapse_repeats=True)
    assert list(collapsed) == [["a"], ["a", "b", "a"], ["c"]]
    assert collapsed.reading["set_aside"] == {"too-short": 2}


def test_bots_are_told_from_lookalikes():
    webkit = "AppleWebKit/537.36 (KHTML, like Gecko) Chrome/131.0.0.0 Mobile Safari/537.36"
    people = [
        FIREFOX, "-", None, "Amazon CloudFront", "okhttp/4.12.0",
        f"Mozilla/5.0 (Linux; Android 9; CUBOT_X19) {webkit}",
        f"Mozilla/5.0 (Linux; Android 14; Google Pixel 8) {webkit} Instagram 300.0 (Google/google)",
        f"Mozilla/5.0 (Linux; Android 14) {webkit} [FB_IAB/FB4A;FBAV/440.0;]",
        f"Mozilla/5.0 (Linux; Android 14) {webkit} YaBrowser/24.1 YandexSearch/24.10",
        f"Mozilla/5.0 (Linux; Android 14) {webkit} DuckDuckGo/5 [Pinterest/Android]",
        "Mozilla/4.0 (compatible; MSIE 8.0; Windows NT 6.1; .NET CLR 2.0.50727; .NET4.0C)",
        "Lynx/2.9.0 libwww-FM/2.14 SSL-MM/1.4.1",
        "NCSA_Mosaic/2.7b4 (X11;AIX 1 000180663000) libwww/2.12 modified",
    ]  # fmt: skip
    programs = [
        "curl/8.5.0", "python-requests/2.32", "Go-http-client/2.0", "ELB-HealthChecker/2.0",
        "kube-probe/1.30", "Mediapartners-Google", "meta-externalagent/1.1", "WhatsApp/2.23",
        "Mozilla/5.0 (compatible; Yahoo! Slurp)", f"Mozilla/5.0 {webkit} (compatible; GPTBot/1.2)",
        "Mozilla/5.0 (X11; Linux x86_64) HeadlessChrome/131.0.0.0 Safari/537.36",
    ]  # fmt: skip
    agents = pl.Series(people + programs)
    assert agents.filter(are_bots(agents)["bot"]).to_list() == programs
