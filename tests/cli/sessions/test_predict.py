import pytest

from dask_seqclust import SessionModel, cluster_sessions


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    sessions = [["/", "/shop", "Add to cart", "/pay"]] * 30 + [["/blog", "/shop", "/help"]] * 40
    path = tmp_path_factory.mktemp("run") / "model.json"
    cluster_sessions(sessions, k=2).model.save(path)
    return path


@pytest.mark.parametrize("typed", [["/", "/shop"], ["/ /shop"], ["/,/shop"]])
def test_it_prints_what_python_returns(cli, model, typed):
    result = cli("sessions", "predict", model, *typed, "--top", 2, computes=False)
    expected = SessionModel.load(model).predict_next(["/", "/shop"], top=2)
    assert [page for page, _ in expected] == ["Add to cart", "/help"]
    assert result.stdout == "".join(f"{page}\t{chance:.3f}\n" for page, chance in expected)
    assert not result.stderr


def test_a_page_may_hold_spaces(cli, model):
    result = cli("sessions", "predict", model, "Add to cart", computes=False)
    assert result.stdout.startswith("/pay\t")


def test_an_unseen_page_is_named_and_passed_over(cli, model):
    result = cli("sessions", "predict", model.parent, "/blog", "/new", computes=False)
    assert result.stdout.startswith("/shop\t")
    assert "/new" in result.stderr


def test_a_missing_model_is_bad_input(cli, tmp_path):
    result = cli("sessions", "predict", tmp_path / "none.json", "/", computes=False)
    assert result.exit_code == 2
    assert "none.json" in result.stderr
