import pytest

from dask_seqclust.cli.sessions.typed_pages import split_pages


def test_the_worked_example_of_the_paper(cli):
    result = cli("sessions", "align", "p1 p2 p3 p4 p5", "p1,p3,p4,p2,p5", computes=False)
    assert result.stdout.splitlines() == [
        "A  [ p1 p2 p3 p4 -  p5 ]",
        "     |     |  |     |",
        "B  [ p1 -  p3 p4 p2 p5 ]",
        "",
        "| match   x mismatch   - gap   [ ] a best alignment",
        "",
        "lengths   5 and 5",
        "count     4: the matches of the best local alignment",
        "distance  (5 - 4) / 5 = 0.2  (sabdm)",
    ]


@pytest.mark.parametrize(
    ("metric", "arithmetic"),
    [
        ("nw", "(4 - 1) / 4 = 0.75"),
        ("sam", "4 + 3 - 2 * 2 = 3"),
        ("lcs", "(4 - 2) / 4 = 0.5"),
        ("levenshtein", "3 / 4 = 0.75"),
    ],
)
def test_each_measure_shows_its_arithmetic(cli, metric, arithmetic):
    result = cli("sessions", "align", "a c d b", "a b c", "--metric", metric, computes=False)
    assert result.stdout.endswith(f"distance  {arithmetic}  ({metric})\n")


@pytest.mark.parametrize(
    ("typed", "pages"),
    [
        (" /a,/b  /c, /d ", ["/a", "/b", "/c", "/d"]),
        ("/a → /b", ["/a", "/b"]),
        ('Home "Add to cart", "a,b"', ["Home", "Add to cart", "a,b"]),
        ("", []),
    ],
)
def test_typed_pages(typed, pages):
    assert split_pages(typed) == pages
