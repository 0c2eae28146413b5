"""The folders of `cases/`, through the command and the browser."""

import json
from pathlib import Path

import pytest

CASES = sorted(path.parent for path in Path(__file__).parent.glob("cases/*/expected.json"))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_case(case, cli, tmp_path, request):
    expected = json.loads((case / "expected.json").read_text("utf-8"))
    inputs = [file for file in case.iterdir() if file.name != "expected.json"]
    run = cli("snippets", "cluster", *inputs, "-o", tmp_path)
    if "refuse" in expected:
        assert run.exit_code == 2
        assert all(words in run.stderr for words in expected["refuse"])
        return

    lines = list(map(json.loads, (tmp_path / "clusters.jsonl").read_text("utf-8").splitlines()))
    assert run.exit_code == any("error" in line for line in lines)
    clusters = [set(one["members"]) for line in lines for one in line["clusters"]]
    found = [
        {*line["other"], *(name for one in line["clusters"] for name in one["members"])}
        for line in lines
        if not ("error" in line and line["other"])
    ]
    assert found == list(map(set, expected["queries"]))
    for ids in expected.get("together", []):
        assert any(members >= set(ids) for members in clusters)
    for ids in expected.get("apart", []):
        assert not any(members >= set(ids) for members in clusters)
    if "shows" in expected:
        shown = results_shown(request.getfixturevalue("browser"), tmp_path / "report.html")
        assert [text for text in expected["shows"] if text not in shown] == []
        assert '{"' not in shown


def results_shown(browser, report):
    with browser.new_page() as page:
        page.goto(report.as_uri())
        page.wait_for_selector("body[data-ready]")
        texts = []
        for at in range(page.locator("#cluster option").count()):
            page.select_option("#cluster", index=at)
            texts.append(page.inner_text("#results"))
    return "\n".join(texts)
