import json
import uuid
from urllib.parse import unquote

import pytest

from dask_seqclust import InputError, read_sessions
from dask_seqclust.sessions.collection import as_sessions
from dask_seqclust.sessions.read.pages.naming import apply_rules, page_names
from dask_seqclust.sessions.read.saving import save_sessions
from tests.sessions.read.lines import hit, visits

SLUGS = [f"tea-{a}{b}" for a in "abcde" for b in "vwxyz"]


def events(*urls):
    return ["session\tpage", *(f"s\t{url}" for url in urls)]


@pytest.mark.parametrize(
    ("urls", "pages"),
    [
        ("/?utm_source=a /shop?page=2 /search?q=tea#top /a;jsessionid=1", "/ /shop /search /a"),
        ("/product?id=1 /product?id=2 /cart", "/product /product /cart"),
        ("/index.php?page=2 /index.php?page=3&sort=up", "/index.php /index.php"),
        ("/?ref=a /?ref=b&gclid=x", "/ /"),
        (
            "/index.php /index.php?sid=1&page=shop /index.php?page=cart&utm_source=x /a /b /c /d",
            "/index.php /index.php?page=shop /index.php?page=cart /a /b /c /d",
        ),
        (
            "/index.php?view=cart&option=com_shop&Itemid=4 /index.php?option=com_blog",
            "/index.php?option=com_shop&view=cart /index.php?option=com_blog",
        ),
        ("/index.php?route=checkout%2Fcart&x=1", "/index.php?route=checkout/cart"),
        ("/?p=12 /?page_id=7 /?s=tea", "/?p=12 /?page_id=7 /"),
        ("/app?seite=start&n=1 /app?seite=korb&n=2", "/app?seite=start /app?seite=korb"),
        ("/#/ /#/cart?step=1 /#!/help /#faq", "/#/ /#/cart /#!/help /"),
        ("https://WWW.a.example http://a.example:8080/x http://10.0.0.1/y", "/ /x /y"),
        ("https://a.example/x https://me:pw@b.example/x", "a.example/x b.example/x"),
    ],
)
def test_a_page_is_its_path_and_what_its_site_routes_by(read, urls, pages):
    sessions = read(events(*urls.split()))
    assert list(sessions) == [pages.split()]
    assert page_names(urls.split(), sessions.rules) == pages.split()
    assert page_names(pages.split(), sessions.rules) == pages.split()


def test_queries_and_sites_are_options(read):
    lines = events("https://a.example/x?b=1&a=2#/c", "https://b.example/x")
    assert list(read(lines, merge_sites=True, keep_query="all")) == [["/x?a=2&b=1#/c", "/x"]]
    assert list(read(lines, merge_sites=True, keep_query=["b"])) == [["/x?b=1#/c", "/x"]]
    assert list(read(lines, merge_sites=True, keep_query="none")) == [["/x", "/x"]]


def test_a_later_log_of_one_site_keeps_its_prefix(read):
    both = read([f"{site}.example:443 {hit('/')}" for site in "ab"])
    assert list(both) == [["a.example/", "b.example/"]]
    assert list(read([f"b.example:80 {hit('/')}"], rules=both.rules)) == [["b.example/"]]


@pytest.mark.parametrize(
    "make", [str, lambda n: str(uuid.UUID(int=n * 7919**8)), lambda n: f"{n * 7919**8:040x}"]
)
def test_twenty_ids_become_one_page(read, make):
    paths = [[f"/order/{make(n)}/items", "/order/new"] for n in range(1, 21)]
    assert read(visits(*paths)).pages == ("/order/:id/items", "/order/new")
    assert not read(visits(*paths[:19])).reading["grouping"]


def test_twenty_rare_children_become_one_page_and_a_later_file_follows(read):
    sessions = read(visits(*(["/blog/top", f"/blog/{slug}/"] for slug in SLUGS[:20])))
    assert sessions.pages == ("/blog/*/", "/blog/top")
    assert sessions.reading["grouping"] == ["/blog/*"]
    rules = json.loads(json.dumps(sessions.rules))
    later = visits(["/blog/top", "/blog/new/"], *([f"/shop/{n}"] for n in range(20)))
    assert list(read(later, rules=rules))[:2] == [["/blog/top", "/blog/*/"], ["/shop/0"]]
    assert len(read(visits(*([f"/blog/{slug}"] for slug in SLUGS[:19]))).pages) == 19
    assert len(read(visits(*([f"/blog/{slug}"] for slug in SLUGS * 2))).pages) == 25


def test_rules_apply_to_plain_lists(read):
    log = visits(*([f"/item/{n}", "/cart"] for n in range(20)))
    rules = read(log, collapse_repeats=True, min_length=2).rules
    ruled = apply_rules(as_sessions([["/item/1", "/item/2"], [], ["/item/3?a=b", "/cart"]]), rules)
    assert list(ruled) == [["/item/:id"], [], ["/item/:id", "/cart"]]
    assert ruled.facts["reason"].to_list() == ["too-short", "too-short", None]


def test_groups_nest_and_reach_hash_routes(read):
    lines = ["session,url", *(f"{n},https://a.example/#/u/{n}/post/{n}" for n in range(20))]
    assert read(lines).pages == ("/#/u/:id/post/:id",)


def test_event_names_and_numbers_are_never_grouped(read):
    assert len(read([f"{n} video/{n}" for n in range(30)]).pages) == 60


def test_saved_sessions_are_not_grouped_again_but_show_their_groups(read, tmp_path):
    log = visits(*([f"/item/{n}", f"/blog/{slug}", "/blog/top"] for n, slug in enumerate(SLUGS)))
    for options in ({"group": "none"}, {}):
        first = read(log, **options)
        save_sessions(first, tmp_path / "saved.parquet")
        again = read_sessions(tmp_path / "saved.parquet")
        assert list(again) == list(first)
    typed = ["/item/99", "/blog/new", "/blog/top"]
    assert page_names(typed, again.rules) == ["/item/:id", "/blog/*", "/blog/top"]


def test_depth_and_own_patterns(read, tmp_path):
    lines = events(
        "/shop/tea/reviews", "/shop/tea/green", "/help/a/b", "/u/ann/", "/v2/x", "Sign/up"
    )
    assert read(lines, depth=1)[0] == ["/shop", "/shop", "/help", "/u", "/v2", "Sign/up"]
    file = tmp_path / "patterns.txt"
    file.write_text("# mine\n/shop/*/reviews  All reviews\n/help/**\n/u/:name\n^/v\\d+/ => /api\n")
    sessions = read(lines, patterns=file)
    assert sessions[0] == [
        "All reviews",
        "/shop/tea/green",
        "/help/**",
        "/u/:name",
        "/api",
        "Sign/up",
    ]
    file.unlink()
    assert page_names(["/help/c"], sessions.rules) == ["/help/**"]
    with pytest.raises(InputError, match="no regular expression"):
        read(lines, patterns=["^(open"])


def test_addresses_and_tokens_are_masked_and_words_are_not(read):
    secrets = {
        "/u/ann.lee+x@example.com/orders": "/u/:email/orders",
        "/u/ann%40example.co.uk": "/u/:email",
        "/d/9f86d081884c7d659a2feaa0c55ad015": "/d/:token",
        "/d/Zx9Qw3Er7Ty1Ui5Op2As6Df8": "/d/:token",
        "/d/live_4eC39HqLyjWDarjtT1zdp7dc": "/d/:token",
        "/d/eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.abc": "/d/:token",
        "/reset/123e4567-e89b-12d3-a456-426614174000": "/reset/:token",
        "/invite/k3j9x0q2m7w1": "/invite/:token",
    }
    words = [
        "/blog/10-best-teas-of-2026-for-winter", "/missions/sts-70/sts-70-day-03-highlights.html",
        "/wiki/Boeing_747_Dreamlifter_N780BA", "/docs/AbstractSingletonProxyFactoryBean",
        "/wiki/Достопримечательности_Москвы", "/@ann", "/login/two-factor-step2",
        "/images/KSC-95EC-0423.html", "/order/20260303000123",
    ]  # fmt: skip
    sessions = read(events(*secrets, *words), group="none")
    assert sessions[0] == [*secrets.values(), *words]
    assert read(events(*secrets), keep_tokens=True)[0] == list(map(unquote, secrets))


def test_learned_rules_hold_no_secret(read):
    paths = [[f"/u/ann@example.com/{n}", f"/u/{slug}"] for n, slug in enumerate(SLUGS)]
    sessions = read(visits(*paths))
    assert sessions.pages == ("/u/*", "/u/:email/:id")
    assert "ann@" not in json.dumps([sessions.rules, sessions.reading])


@pytest.mark.parametrize(
    "damage", [{"version": 99}, {"id_parents": 3}, {"options": None}, {"routes": {"/": [1]}}]
)
def test_damaged_rules_are_refused(read, damage):
    with pytest.raises(InputError, match="damaged"):
        page_names(["/"], {**read(events("/")).rules, **damage})


def test_pages_are_shown_as_people_read_them(read):
    spellings = {
        "/Caf%C3%A9/%e6%97%a5": "/Café/日",
        "/Cafe%CC%81%20au%2Clait": "/Café au,lait",
        "/a%2Fb%3Fc%2541": "/a%2Fb%3Fc%2541",
        "/caf%E9%0A%E2%80%AE": "/caf%E9%0A%E2%80%AE",
        "/index.php?page=Caf%C3%A9%20noir": "/index.php?page=Café%20noir",
    }
    sessions, shown = read(events(*spellings)), list(spellings.values())
    assert sessions[0] == shown
    assert page_names([*spellings, *shown], sessions.rules) == shown * 2
    assert read(events("/th%C3%A9/a"), patterns=["/th%C3%A9/* Tea"])[0] == ["Tea"]


def test_rules_from_before_pages_were_decoded_keep_their_names(read):
    rules = {**read(events("/")).rules, "id_parents": ["/th%C3%A9"]}
    del rules["decoded"]
    held = ["/Caf%C3%A9", "/größen", "/th%C3%A9/:id"]
    assert read(events("/Caf%C3%A9", "/größen", "/th%C3%A9/7"), rules=rules)[0] == held
    assert page_names(["/Café", "/gr%C3%B6%C3%9Fen", "/thé/7"], rules, known=held[:2]) == held
