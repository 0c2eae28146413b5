"""What only one visitor had stays out of reports, summaries and models."""

import re

import pytest

from dask_seqclust import SessionModel, cluster_sessions, read_sessions
from dask_seqclust.report.session_files import write_results
from dask_seqclust.sessions.methods import METHODS
from dask_seqclust.sessions.prepare.veil import Veil
from tests.shop import as_csv, shop_visits, with_columns


def test_only_the_part_that_one_visitor_had_is_hidden():
    visits = [
        ["/users/ann/settings", "/search/red shoes", "/faq", "/users/ann/secret", "signed_up"],
        ["/users/ann/settings", "/list?q=gift"],
        ["/users/bob/settings", "/search/tents", "/faq", "/list", "/mine?a=b"],
    ]
    sessions = with_columns(visits, visitor=["a", "a", "b"])
    assert list(Veil.learn(sessions).over(sessions)) == [
        [
            "/users/:private/settings",
            "/search/:private",
            "/faq",
            "/users/:private/:private",
            "signed_up",
        ],
        ["/users/:private/settings", "/list?:private"],
        ["/users/:private/settings", "/search/:private", "/faq", "/list", "/:private"],
    ]


@pytest.fixture(scope="module")
def log(tmp_path_factory):
    """Private pages: some come back, so that grouping leaves them, and some lead a cluster."""
    visits, _ = shop_visits(200)
    visitors = list(range(200))
    for person in range(30):
        own = ["/login", f"/users/secret{person}/settings", f"/orders/secret-{person}", "/logout"]
        times = 40 if person == 0 else 2 if person < 5 else 1
        visits += [own] * times + [[f"/search/secret+words{person}"]] * (person < 3)
        visitors += [1000 + person] * (times + (person < 3))
    return as_csv(tmp_path_factory.mktemp("veil") / "events.csv", visits, visitors)


@pytest.mark.parametrize(
    "options", [*({"method": m} for m in METHODS), {"metric": "om", "costs": "transitions"}]
)
def test_no_file_that_gets_passed_on_has_it_and_assign_repeats_fit(log, options, tmp_path):
    sessions = read_sessions(log)
    result = cluster_sessions(sessions, 5, **options)
    write_results(result, tmp_path / "fit")
    model = SessionModel.load(tmp_path / "fit")
    for rules in (model.rules, model.reading_rules()):
        again = model.assign(read_sessions(log, rules=rules))
        assert again.assignments[["cluster", "distance"]].equals(
            result.assignments[["cluster", "distance"]]
        )
        assert not again.changes
    write_results(again, tmp_path / "again")
    for file in [*tmp_path.glob("*/*.json"), *tmp_path.glob("*/*.html")]:
        assert "secret" not in file.read_text("utf-8"), file
    assert "secret" not in result.describe()
    assert any("secret" in page for page in sessions.pages)
    assert model.predict_next(["/login", "/users/secret0/settings"])[0].page.startswith("/orders/")


def test_it_shows_on_request(log):
    assert "secret0" in cluster_sessions(read_sessions(log), 5, keep_private=True).model.text


def test_selecting_one_visitor_lifts_no_veil_and_shows_no_id(log):
    for sessions, where in (
        (read_sessions(log), "visitor=person-1000"),
        (read_sessions(log, where="visitor=person-1000"), ()),
    ):
        result = cluster_sessions(sessions, 1, where=where)
        assert result.compared == 40
        assert not re.search("secret|person-", result.model.text + str(result.summary()))


def test_a_medoid_on_private_pages_alone_leaves_no_cluster_empty():
    visits = shop_visits(200)[0] + [["/me/a", "/me/b"]] * 60
    sessions = with_columns(visits, visitor=[*range(200), *[200] * 60])
    result = cluster_sessions(sessions, 5, method="medoids")
    assert 60 in result.model.sizes
    assert result.model.assign(sessions).labels.tolist() == result.labels.tolist()
