"""`sessions cluster` and `sessions assign`, from files to files, on a real cluster."""

import csv
import json
import re
import shlex
from functools import partial
from html import unescape
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import polars as pl
import pytest

from dask_seqclust import read_sessions
from dask_seqclust.sessions.answers import SessionModel
from dask_seqclust.sessions.read.formats.own_output import TABLE_STARTS
from tests.shop import GOAL, as_csv, shop_visits

FILES = ["assignments.parquet", "model.json", "report.html", "summary.json"]
LINES = "a b c\nx y\nsolo\na b c\na c\nx y\n=1+1 =1+1\nq r\na b c\n"


@pytest.fixture
def sequences(tmp_path):
    (tmp_path / "visits.txt").write_text(LINES)
    return tmp_path / "visits.txt"


def events(path, shoppers, readers):
    """Each shopper looks at a product of their own, so the reader must learn to group them."""
    visits = [("phone", ["/", f"/product/{100 + at}", "/cart"]) for at in range(shoppers)]
    visits += [("desktop", ["/blog", "/newsletter"])] * readers
    rows = [
        f"person-{at},2026-03-02T10:{at:02}:{step}0Z,{page},{device}\n"
        for at, (device, pages) in enumerate(visits)
        for step, page in enumerate(pages)
    ]
    path.write_text("user_id,timestamp,page,device\n" + "".join(rows))
    return path


def summary_in(folder):
    return json.loads((folder / "summary.json").read_text("utf-8"))


def test_sequences_keep_their_order_and_every_table_is_written(cli, sequences, tmp_path):
    out = tmp_path / "out"
    run = cli("sessions", "cluster", sequences, "-k", 2, "--method", "medoids", "--csv", "-o", out)
    assert run.exit_code == 0, run.output
    assert (
        "Set aside: 2 single-page.\n7 sessions in 2 clusters (4 distinct): method medoids"
        in run.stdout
    )
    assert re.search(r"0 +4 +57.1% +100% +A → C\n", run.stdout)
    table = pl.read_parquet(out / "assignments.parquet")
    assert table["cluster"].to_list() == [0, 1, -1, 0, 0, 1, -1, -1, 0]
    assert table["reason"].drop_nulls().to_list() == ["single-page", "single-page", "outlier"]
    assert table["distance"].sum() == pytest.approx(summary_in(out)["loss"])
    tables = ["assignments.csv", "clusters.csv", "single_pages.csv", "traits.csv"]
    assert sorted(file.name for file in out.iterdir()) == sorted(FILES + tables)
    with (out / "single_pages.csv").open(encoding="utf-8-sig") as file:
        assert list(csv.reader(file)) == [["page", "sessions"], ["'=1+1", "1"], ["solo", "1"]]


def test_a_later_smaller_file_is_grouped_and_named_as_the_model_says(cli, tmp_path):
    first, later = tmp_path / "first", tmp_path / "later"
    options = ["--goal", "/cart?step=1", "--by", "device"]
    training = events(tmp_path / "march.csv", shoppers=30, readers=10)
    assert cli("sessions", "cluster", training, *options, "-o", first).exit_code == 0
    shop = summary_in(first)["clusters"][0]
    assert shop["medoid"] == ["/", "/product/:id"]
    assert (shop["goal"]["rate"], shop["by"]) == (1, {"device": {"phone": 30, "desktop": 0}})
    assert shop["seconds"]["median"] == 20
    assert pl.read_parquet(first / "assignments.parquet")["visitor"][0] == "person-0"
    assert not any("person-" in (first / name).read_text("utf-8") for name in FILES[1:])

    model = first / "model.json"
    model.write_text(model.read_text("utf-8").replace(shop["name"], "Shoppers"), "utf-8")
    new = events(tmp_path / "april.csv", shoppers=2, readers=6)
    run = cli("sessions", "assign", model, new, *options, "-o", later)
    assert re.search(r"0 +2 +25.0% +75.0% +-50.0 +100.0% +100% +Shoppers\n", run.stdout), run.output
    assert summary_in(later)["loss"] == 0
    assert sorted(file.name for file in later.iterdir()) == [FILES[0], *FILES[2:]]

    loaded = SessionModel.load(model)
    assert loaded.assign(read_sessions(new)).loss == 0
    assert loaded.assign([["/", "/product/9?ref=mail", "/cart"]]).loss == 0
    assert loaded.predict_next(["/", "/product/9"])[0].page == "/cart"


def test_the_report_repeats_the_command_without_private_parts(cli, sequences, tmp_path):
    given = ["-k", "2", "--keep-single-page", "--metric", "lcs", "--goal", "c"]
    cli("sessions", "cluster", *given, sequences, "-o", tmp_path / "my results")
    page = (tmp_path / "my results" / "report.html").read_text("utf-8")
    words = shlex.split(unescape(re.search("<pre>(.*)</pre>", page)[1]))
    assert words[:4] == ["dask-seqclust", "sessions", "cluster", str(sequences)]
    assert sorted(words[4:]) == sorted([*given, "-o", str(tmp_path / "my results")])


def test_credentials_in_a_url_reach_no_output(cli, sequences, tmp_path):
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        place = f"127.0.0.1:{server.server_port}/visits.txt"
        url = f"http://ann:hunter2@{place}?key=hunter2"
        run = cli("sessions", "cluster", url, "-o", tmp_path / "out")
        server.shutdown()
    texts = [run.stdout, *((tmp_path / "out" / name).read_text("utf-8") for name in FILES[1:])]
    assert f"http://{place}" in texts[2]
    assert not any("hunter2" in text for text in texts)


def test_a_dry_run_plans_the_compared_sessions_and_writes_nothing(cli, sequences, tmp_path):
    run = cli("sessions", "cluster", sequences, "--dry-run", "-o", tmp_path / "out")
    assert re.search(r"Distinct sessions: +4\nPairs: +6\n", run.stdout)
    assert not (tmp_path / "out").exists()


def test_only_a_dry_run_can_do_without_an_output(cli, sequences):
    assert cli("sessions", "cluster", sequences, "--dry-run").exit_code == 0
    assert "Missing option '-o'" in cli("sessions", "cluster", sequences).stderr


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["cluster", "-k", "5"], "only 4 distinct sessions"),
        (["cluster", "-k", "many"], "not auto, a whole number"),
        (["cluster", "--goal", "nowhere"], "no session has the goal page"),
        (["cluster", "--by", "device"], "device"),
        (["assign", "missing.json"], "missing.json: no such file"),
    ],
)
def test_bad_usage_gets_one_line_and_leaves_earlier_results(cli, sequences, words, message):
    out = sequences.parent / "out"
    out.mkdir()
    (out / "summary.json").write_text("earlier")
    run = cli("sessions", *words, sequences, "-o", out)
    assert run.exit_code == 2
    assert message in run.stderr.splitlines()[-1]
    assert [file.read_text() for file in out.iterdir()] == ["earlier"]


def test_a_result_never_replaces_an_input(cli, tmp_path):
    file = events(tmp_path / "timeline.csv", shoppers=3, readers=3)
    before = file.read_text()
    run = cli("sessions", "cluster", file, "--csv", "-o", tmp_path)
    assert (run.exit_code, file.read_text()) == (2, before)


@pytest.fixture
def shop(cli, tmp_path):
    """A run in `out`, and a function that runs a command on a draw of the shop's traffic."""

    def run(command, *words, seed=0, failing=0.0, out="out"):
        log = as_csv(tmp_path / f"{seed}.csv", shop_visits(500, seed, failing)[0])
        model = [tmp_path / "out"] * (command == "assign")
        return cli("sessions", command, *model, log, *words, "-o", tmp_path / out)

    assert run("cluster", "--goal", GOAL, "--goal", "/reviews", "-k", 4, "--csv").exit_code == 0
    return run


def rename(model, **names):
    document = json.loads(model.read_text("utf-8"))
    for name, page in names.items():
        next(c for c in document["clusters"] if page in c["medoid"])["name"] = name
    model.write_text(json.dumps(document), "utf-8")


def test_a_change_gives_a_scheduled_job_its_own_status(shop, tmp_path):
    assert [goal["page"] for goal in summary_in(tmp_path / "out")["goals"]] == [GOAL, "/reviews"]
    assert shop("assign", "--fail-on-change", seed=1, out="later").exit_code == 0
    assert shop("assign", seed=2, failing=0.7, out="later").exit_code == 0
    run = shop("assign", "--fail-on-change", seed=2, failing=0.7, out="later")
    assert run.exit_code == 3
    assert run.stdout.startswith(f"What changed since the model's own run:\n- Conversion to {GOAL}")


def test_assign_leaves_the_models_own_results(shop, tmp_path):
    before = summary_in(tmp_path / "out")
    run = shop("assign", seed=1)
    assert (run.exit_code, summary_in(tmp_path / "out")) == (2, before)
    assert "another folder" in run.stderr


def test_typed_names_stay_with_their_clusters_or_in_a_copy(shop, tmp_path):
    out = tmp_path / "out"
    rename(out / "model.json", Campers="/tents", Readers="/blog")
    for seed in (1, 2):
        assert "Campers" in shop("cluster", "-k", 4, seed=seed).stdout
        names = {c["name"]: c["medoid"] for c in summary_in(out)["clusters"]}
        assert "/tents" in names["Campers"]
        assert "/blog" in names["Readers"]
    assert sorted(file.name for file in out.iterdir()) == FILES
    edited = (out / "model.json").read_bytes()
    assert "model.earlier-1.json" in shop("cluster", "-k", 1).stdout
    assert (out / "model.earlier-1.json").read_bytes() == edited


def test_our_earlier_tables_go_and_other_files_stay(shop, tmp_path):
    for file in (tmp_path / "out").glob("*.csv"):
        assert file.read_bytes().startswith(TABLE_STARTS[file.name])
    (tmp_path / "out" / "changes.csv").write_text("mine")
    shop("cluster", "-k", 4)
    assert sorted(file.name for file in (tmp_path / "out").iterdir()) == sorted(
        [*FILES, "changes.csv"]
    )
    (tmp_path / "out" / "clusters.csv").write_text("mine too")
    shop("cluster", "-k", 4)
    assert (tmp_path / "out" / "clusters.csv").read_text() == "mine too"


def test_one_cluster_is_clustered_again_and_assign_repeats_that(cli, shop, tmp_path):
    within = f"{tmp_path / 'out' / 'model.json'}:1"
    assert shop("cluster", "--within", within, "-k", 2, out="inner").exit_code == 0
    outer, inner = (pl.read_parquet(tmp_path / f / "assignments.parquet") for f in ("out", "inner"))
    assert inner["session"].equals(outer.filter(cluster=1)["session"])
    assert summary_in(tmp_path / "inner")["goal"]["page"] == GOAL
    cli("sessions", "assign", tmp_path / "inner", tmp_path / "0.csv", "-o", tmp_path / "again")
    assert pl.read_parquet(tmp_path / "again" / "assignments.parquet").equals(inner)
    assert "clusters are 0 to 3" in shop("cluster", "--within", f"{within[:-1]}4").stderr
