import pytest

from dask_seqclust import InputError, read_sessions
from dask_seqclust.files import chunks

EXPECTED = [["home", "search", "page"], ["home"], ["page", "home", "home"]]


@pytest.mark.parametrize(
    "text",
    [
        "home search page\nhome\npage  home home",
        "home,search,page\n\nhome\npage, home, home,\n",
        "home,search,page\nhome,,\npage,home,home\n,,\n",
        "home search page\nhome\npage,home,home\n",
        '\ufeff"home";"search";"page"\r\n"home"\r\n"page";"home";"home"\r\n',
        "# journeys\nhome\tsearch\tpage\nhome\npage\thome\thome\n",
        "home > search > page\nhome\npage > home > home\n",
        "% Different categories found in input file:\n\nhome search page\n\n% Sequences:\n\n"
        "1 2 3 \n1 \n3 1 1 \n",
        "@CONVERTED_FROM_TEXT\n@ITEM=1=home\n@ITEM=2=search\n@ITEM=3=page\n@ITEM=-1=|\n"
        "1 -1 2 3 -1 -2\n<0> 1 -1 -2\n3 -1 1 -1 1 -1 -2\n",
        '["home", "search", "page"]\n["home"]\n["page", "home", "home"]\n',
        '[["home", "search", "page"], ["home"],\n["page", "home", "home"]]',
        "pages\n\"['home', 'search', 'page']\"\n['home']\n\"['page', 'home', 'home']\"\n",
        "id,sequence\nx,home search page\ny,home\nz,page home home\n",
    ],
)
def test_ready_sequences_keep_their_order(read, text):
    assert list(read(text)) == EXPECTED


@pytest.mark.parametrize(
    "sessions",
    [
        [["Add to cart", "Pay now"], ["Add to cart"]],
        [["%FFland", "007"], ["#/cart", "NA"], ["@ann", "7"]],
        [["user", "page", "time"], ["page", "user", "time"], ["time", "page", "page"]],
        [["a", "b"], ["c", "d"], ["e", "f"]],
    ],
)
def test_pages_are_text_and_a_first_line_is_no_header(read, sessions):
    assert list(read([",".join(pages) for pages in sessions], "sessions.csv")) == sessions


def test_paths_with_commas_are_split_at_spaces(read):
    assert list(read(["/sets/red,blue /cart", "/ /a"])) == [
        ["/sets/red,blue", "/cart"],
        ["/", "/a"],
    ]


def test_order_holds_across_chunks_and_files(tmp_path, monkeypatch):
    sessions = [[f"p{n % 11}", f"q{n % 3}"] for n in range(200)]
    for name, some in (("part2", sessions[:120]), ("part10", sessions[120:])):
        (tmp_path / name).write_text("".join(" ".join(pages) + "\n" for pages in some))
    monkeypatch.setattr(chunks, "CHUNK_BYTES", 200)
    read = read_sessions(tmp_path / "part*")
    assert list(read) == sessions
    assert read.facts["session"].to_list() == list(range(200))


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\x01\0", {}, "is not text"),
        ("<!DOCTYPE html>\n<p>Please sign in</p>\n", {}, "no log or table"),
        ("u1 2026-03-03 10:00:00 /\nu1 2026-03-03 10:01:00 /a\n", {}, "header row"),
        ("2026-03-03 10:00:00|INFO|db|up\n2026-03-03 10:00:01|WARN|db|slow\n", {}, "header row"),
        ("session,page\n", {}, "no rows"),
        ("\n \n", {}, "only blank lines"),
        ("a b\n", {"since": "2026-01-01"}, "has no times"),
        ("a b\n", {"keep_columns": ["device"]}, 'no column "device"'),
    ],
)
def test_other_content_is_not_taken_for_sequences(read, content, options, message):
    with pytest.raises(InputError, match=message):
        read(content, **options)
