import html

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dask_seqclust.snippets.words.markup import plain_text, unescape


@pytest.mark.parametrize(
    ("marked_up", "plain"),
    [
        ("<b>Jag</b>uar   cars <b>...</b>", "Jaguar cars ..."),
        ('<em class="hit">big</em> cat<br/>next<P>line', "big cat next line"),
        ("<hit>own</hit> tags", "own tags"),
        ("Tom &amp;amp; Jerry&#39;s caf&amp;amp;eacute;&nbsp;x", "Tom & Jerry's café x"),
        ("&lt;b&gt;escaped&lt;/b&gt; tags", "escaped tags"),
        ("the &lt;div&gt; element", "the <div> element"),
        ("\x1b[1;32mpassed\x1b[0m\0 all\ttests", "passed all tests"),
        ("cut <b>short", "cut short"),
        ("<p>one<p>two <br> three", "one two three"),
        ("<em>Centre</em> a <div>", "Centre a <div>"),
        ("<em>Empty</em> &lt;p&gt;&lt;/p&gt;", "Empty <p></p>"),
        ("a<script>if (a < b) go()</script>b<!-- note -->c", "a b c"),
    ],
)
def test_markup_goes(marked_up, plain):
    assert plain_text(marked_up) == plain


@pytest.mark.parametrize(
    "text",
    [
        "a < b > c",
        "a<b and c>d",
        "vector<int>",
        "<ann@example.org>",
        "AT&T R&notes",
        "<3",
        "Centre a <div>",
        "<span> or <b>?",
        "two <div>s",
        "List<String>",
        "a List<Input> of Map<A, B>",
        "Vec<U>",
    ],
)
def test_what_only_looks_like_markup_stays(text):
    assert plain_text(text) == text


@given(st.text("ab <>&\"'é"), st.integers(1, 3))
def test_any_depth_of_escaping_is_undone(text, depth):
    escaped = text
    for _ in range(depth):
        escaped = html.escape(escaped)
    assert unescape(escaped) == text
