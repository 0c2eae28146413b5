"""`SessionModel`: its file, and using it on new sessions."""

import json

import pytest

from dask_seqclust import InputError, SessionModel, cluster_sessions
from dask_seqclust.samples.sessions import planted_journeys
from dask_seqclust.sessions.results.tables import assignments

SHOP, HELP = ["home", "item", "cart"], ["faq", "contact"]


@pytest.fixture(scope="module")
def model():
    return cluster_sessions([SHOP] * 60 + [HELP] * 40, 2).model


@pytest.fixture
def file(model, tmp_path):
    model.save(tmp_path / "model.json")
    return tmp_path / "model.json"


@pytest.mark.parametrize(
    "options", [{"gap": -2, "border": "free", "method": "medoids"}, {"metric": "sam"}]
)
def test_a_saved_model_gives_the_training_sessions_their_labels(options, tmp_path):
    visits, _ = planted_journeys(300, 4, length=(2, 4), skip=0.3, shared=0.5, strays=0.2)
    trained = cluster_sessions(visits, 7, **options)
    assert trained.tied_share > 0.05
    trained.model.save(tmp_path / "model.json")
    again = SessionModel.load(tmp_path).assign(visits)
    assert assignments(again).equals(assignments(trained))
    assert again.loss == pytest.approx(trained.loss)
    assert again.tied_share == pytest.approx(trained.tied_share)
    assert not any(cluster.change for cluster in again.clusters)


def test_new_sessions_with_unseen_pages_get_a_cluster_or_none(model):
    found = model.assign([["new", "item", "cart"], ["new", "newer"], ["faq"]])
    assert assignments(found)["cluster", "distance", "reason"].rows() == [
        (0, pytest.approx(1 / 3), None),
        (-1, 1, "outlier"),
        (-1, None, "single-page"),
    ]


@pytest.mark.parametrize(("shoppers", "moved"), [(30, True), (55, False)])
def test_shares_move_beyond_chance_or_within_it(model, shoppers, moved):
    found = model.assign([SHOP] * shoppers + [HELP] * (100 - shoppers)).summary()["clusters"][0]
    assert (found["share_before"], found["moved"]) == (0.6, moved)
    assert found["change"] == pytest.approx(shoppers / 100 - 0.6)


def test_a_known_goal_that_nobody_reached_is_no_error(model):
    assert model.assign([HELP], goal="cart").goal.overall.rate == 0


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_edited_names_are_kept_however_the_file_is_saved(file, encoding):
    document = json.loads(file.read_bytes())
    document["clusters"][0]["name"] = "Käufer"
    document["clusters"].reverse()
    file.write_text(json.dumps(document, indent=1, ensure_ascii=False), encoding, newline="\r\n")
    loaded = SessionModel.load(file)
    assert [cluster.name for cluster in loaded.assign([HELP]).clusters] == [
        "Käufer",
        "Faq → Contact",
    ]
    assert loaded.predict_next(["home", "item"], top=1)[0].page == "cart"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"version": 2,\n', '"version": 3,\n', "version 3, newer .* upgrade"),
        ('"format"', '"kind"', "not a session model"),
        ('"Faq → Contact"', "Faq", "not JSON at line 6"),
        ('"Faq → Contact"', "7", r"Expected `str`.*clusters\[1\].name"),
        ('"medoid": ["faq", "contact"]', '"medoid": []', r"length >= 1.*clusters\[1\].medoid"),
        ('"id": 1', '"id": 0', "0 to 1 once"),
        ('"outliers": 0', '"outliers": -1', ">= 0.*outliers"),
        ('"next_pages"', '"next"', "missing required field `next_pages`"),
    ],
)
def test_a_damaged_or_newer_model_is_refused_with_the_cause(file, old, new, message):
    file.write_text(file.read_text("utf-8").replace(old, new), "utf-8")
    with pytest.raises(InputError, match=f"model.json: .*{message}"):
        SessionModel.load(file)
