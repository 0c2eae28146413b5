import gzip
import json
import zipfile

import pandas as pd
import polars as pl
import pytest

from dask_seqclust import cluster_queries
from dask_seqclust.errors import InputError
from dask_seqclust.snippets.read import read_queries
from dask_seqclust.snippets.read.word_lists import read_entries, read_synonyms
from dask_seqclust.snippets.results import Result

RESULTS = [
    Result("A big cat, café", "Cat", "http://a/?x=1&copy=2"),
    Result("Fast & dear", "Car", ""),
]
CAT = {"title": "Cat", "url": "http://a/?x=1&copy=2"}
CAT_TEXT, CAR_TEXT = "A <em>big</em> cat, café", "Fast &amp; dear"
RECORDS = [
    {"query": "jaguar", "id": "1.1", **CAT, "snippet": CAT_TEXT},
    {"query": "jaguar", "id": "1.10", "title": "Car", "snippet": CAR_TEXT},
]
CSV = pl.DataFrame(RECORDS).write_csv()
HITS = [
    {"_id": "1.1", "_source": {**CAT, "id": 7}, "highlight": {"body": [CAT_TEXT]}},
    {"_id": "1.10", "_source": {"title": "Car", "content": CAR_TEXT}},
]
FORMS = {
    "plain.csv": CSV,
    "packed.csv.gz": gzip.compress(CSV.encode()),
    "excel.csv": (
        "Export of results\r\n\r\nSearch Term;Doc ID;Page Title;Link;Description\r\n"
        f'jaguar ;1.1;Cat;{CAT["url"]};{CAT_TEXT}\r\n;;;;\r\njaguar;1.10;Car;;"{CAR_TEXT}"\r\n'
    ).encode("cp1252"),
    "lines.jsonl": "\n".join(map(json.dumps, RECORDS)).replace('"1.10"', "1.10"),
    "pasted.json": f"```json\n// results\n{json.dumps(RECORDS)}\n```\n",
    "array.json": json.dumps(RECORDS, indent=2).encode("utf-16"),
    "half-an-emoji.json": json.dumps(RECORDS).replace("dear", "dear\\ud83d"),
    "carrot2.json": json.dumps({"parameters": {"queryHint": "jaguar"}, "documents": RECORDS}),
    "elasticsearch.json": json.dumps({"took": 3, "hits": {"total": {"value": 2}, "hits": HITS}}),
    "elasticdump.jsonl": "\n".join(map(json.dumps, HITS)),
    "solr.json": json.dumps(
        {
            "responseHeader": {"params": {"q": "jaguar"}},
            "response": {
                "docs": [
                    {"id": "1.1", **CAT, "keyword": "zoo"},
                    {"id": "1.10", "title_t": ["Car"], "content_txt_en": [CAR_TEXT]},
                ]
            },
            "highlighting": {"1.1": {"content": [CAT_TEXT]}},
        }
    ),
    "carrot2.xml": """<?xml version="1.0" encoding="ISO-8859-15"?>
        <searchresult><query>jaguar</query>
        <document id="1.1"><title>Cat</title><url>http://a/?x=1&amp;copy=2</url>
        <snippet>A <b>big</b> cat, café</snippet></document>
        <document id="1.10"><title>Car</title><snippet><![CDATA[Fast &amp; dear]]></snippet>
        </document></searchresult>""".encode("iso-8859-15"),
    "solr.xml": """<response><result><doc><str name="id">1.1</str><str name="title">Cat</str>
        <str name="url">http://a/?x=1&amp;copy=2</str><str name="text">A big cat, café</str></doc>
        <doc><str name="id">1.10</str><arr name="title"><str>Car</str></arr>
        <str name="text">Fast &amp; dear</str></doc></result></response>""",
}
DATA_SET = {
    "topics.txt": "ID\tdescription\n1\tbig_cat\n2\tnothing\n",
    "subTopics.txt": "ID\tdescription\n1.1\tanimal\n1.2\tcar\n",
    "results.txt": 'ID\turl\ttitle\tsnippet\n1.1\tu\t"Open\tquote\n1.10\tu\tNA\t\n1.2\tu\tt\ts\n',
    "STRel.txt": "subTopicID\tresultID\n1.2\t1.10\n1.1\t1.10\n1.1\t1.1\n",
}


@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_same_results(read, name):
    [query] = read(
        name, FORMS[name], query="jaguar" if name.startswith(("ela", "solr.x")) else None
    )
    assert (query.name, query.terms, query.ids) == ("jaguar", "jaguar", ["1.1", "1.10"])
    assert query.results == RESULTS


def test_frames_and_parquet(tmp_path):
    import dask.dataframe as dd

    frame = pd.DataFrame(RECORDS).assign(gold=[["a", "b"], None])
    frame.to_parquet(tmp_path / "results.parquet")
    lazy = dd.read_parquet(tmp_path / "results.parquet")
    frame.to_csv(tmp_path / "results.csv")
    for table in (frame, frame.set_index("query"), lazy, *tmp_path.iterdir()):
        [query] = read_queries(table)
        assert (query.name, query.results, query.gold) == ("jaguar", RESULTS, [["a", "b"], []])


def test_searxng_responses_a_line_and_one_without_results(read):
    hit = {**CAT, "content": CAT_TEXT, "engine": "wikipedia", "category": "general"}
    lines = [{"query": "jaguar", "results": [hit]}, {"query": "qzx", "results": []}]
    found, empty = read("searx.jsonl", "\n".join(map(json.dumps, lines)))
    assert (found.ids, found.results, found.gold) == (["0"], RESULTS[:1], [[]])
    assert (empty.name, empty.results) == ("qzx", [])


def test_responses_without_a_query_stay_apart_under_their_files_name(read):
    several = {"responses": [{"hits": {"hits": HITS}}, {"hits": {"hits": []}}]}
    queries = read("cats.json", json.dumps(several))
    assert [(q.name, q.terms, len(q.ids)) for q in queries] == [
        ("cats 1", "", 2),
        ("cats 2", "", 0),
    ]


def test_a_result_listed_once_for_each_class_is_one_result(read):
    [query] = read("a.csv", "query,id,snippet,gold\nq,007,x,b\nq,7,x,NA\nq,007,x,a\n")
    assert (query.ids, query.gold) == (["007", "7"], [["b", "a"], ["na"]])


def test_spellings_of_a_query_and_of_a_class():
    rows = [("café noir", "Drink"), ("cafe\u0301  noir", "drink."), ("CAFÉ NOIR", "ｄｒｉｎｋ")]
    queries = read_queries([{"query": query, "snippet": "x", "gold": gold} for query, gold in rows])
    assert [query.gold for query in queries] == [[["drink"]] * 2, [["drink"]]]
    assert '"café noir" and "CAFÉ NOIR" are read as two queries' in queries.notes[1]


@pytest.mark.parametrize(
    "content",
    ["query,snippet\nq,\nq,text\n", '{"query": "title:q", "results": [{}, {"snippet": "text"}]}'],
)
def test_an_empty_result_keeps_its_place(read, content):
    [query] = read("results", content)
    assert (query.terms, query.ids, query.results) == (
        "q",
        ["0", "1"],
        [Result(""), Result("text")],
    )


def test_interleaved_queries_keep_their_order_and_duplicates(read):
    queries = read("a.csv", "query,snippet\nz,[1] same\na,other\nz,[1] same\n")
    assert [(q.name, q.ids) for q in queries] == [("z", ["0", "1"]), ("a", ["0"])]
    assert queries[0].results == [Result("[1] same")] * 2


def test_other_names_are_given_or_told_by_their_prose(read):
    record = json.dumps(
        {"asked": "q", "id": 1, "page": {"lead": "short"}, "blurb": "one two six ten more words"}
    )
    [told] = read("a.json", record)
    assert told.results == [Result("one two six ten more words")]
    [given] = read("a.json", record, columns={"query": "asked", "snippet": "page.lead"})
    assert (given.name, given.results) == ("q", [Result("short")])


@pytest.mark.parametrize(
    "saved", [str.encode, lambda text: text.replace("\n", "\r\n").encode("utf-16")]
)
def test_four_files_in_a_folder_or_a_zip(tmp_path, saved):
    (tmp_path / "set").mkdir()
    with zipfile.ZipFile(tmp_path / "set.zip", "w") as archive:
        for name, text in {**DATA_SET, "README": "About this set"}.items():
            (tmp_path / "set" / name).write_bytes(saved(text))
            archive.writestr(f"inner/{name}", saved(text))
    for path in ("set", "set.zip"):
        cat, nothing = read_queries(tmp_path / path)
        assert (cat.name, cat.terms, cat.ids) == ("big_cat", "big cat", ["1.1", "1.10", "1.2"])
        assert cat.results[:2] == [Result("quote", '"Open', "u"), Result("", "NA", "u")]
        assert cat.gold == [["1.1"], ["1.2", "1.1"], []]
        assert nothing.results == []


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "", "empty"),
        ("a.csv", "query,snippet\n", "holds no search results"),
        ("a.txt", "the first of two snippets here\nthe second of two snippets here", "no snippet"),
        ("a.json", "[]", "holds no search results"),
        ("a.csv", "uid,ts\n1,2\n", 'no snippet column among "uid", "ts"; name it with snippet_'),
        ("a.csv", "query,id,snippet\nq,1,x\nq,1,y\n", 'different results have the id "1"'),
        ("a.jsonl", '{"snippet": "a"}\n{"snippet": b}\n', "line 2: broken JSON"),
        ("a.json", '{"error": "no such index", "status": 404}', 'an error, "no such index"'),
        ("a.xml", "<searchresult><document>", "broken XML"),
        ("a.xml", "<html/>", "holds <html>"),
        ("topics.txt", DATA_SET["topics.txt"], "results.txt is missing"),
        ("results.txt", DATA_SET["results.txt"], "topics.txt is missing"),
    ],
)
def test_refusals_name_the_cause(tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(InputError, match=message):
        cluster_queries(tmp_path / name)


def test_word_lists(tmp_path):
    path = tmp_path / "words.txt"
    path.write_text("# mine\ncar, auto;motor car\n\nc#, csharp => dotnet  # Solr's form\n")
    same = {"auto": "car", "motor car": "car", "c#": "dotnet", "csharp": "dotnet"}
    assert read_synonyms(str(path)) == same
    assert read_entries(str(path)) == {*same, "car", "dotnet"}
