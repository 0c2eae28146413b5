"""Made-up responses, abridged from the forms that engines document."""

import json

import pandas as pd
import pytest

from dask_seqclust.snippets.read import read_queries
from dask_seqclust.snippets.results import Result

CAT, CAR = "The big cat hunts along rivers", "We drive the luxury car far"
DOCS = [{"id": "a", "title": "Cat", "body": CAT}, {"id": "b", "title": "Car", "body": CAR}]
RESULTS = [Result(CAT, "Cat"), Result(CAR, "Car")]
HEADER = {"responseHeader": {"status": 0, "params": {"q": "{!edismax}jaguar"}}}
NOTICE = "All rights are reserved by the publisher of this paper, now and for ever"


def each(shape):
    return [shape(*document.values()) for document in DOCS]


def elastic(shape):
    return {"hits": {"hits": each(lambda id, *texts: {"_index": "i", "_id": id, **shape(*texts)})}}


def source(shape):
    return elastic(lambda *texts: {"_source": shape(*texts)})


ELASTIC = source(lambda title, body: {"title": title, "body": body})
HITS = ELASTIC["hits"]["hits"]
NAMING_THE_QUERY = {
    "Solr, groups of two fields": {
        **HEADER,
        "grouped": {
            "site": {"groups": [{"doclist": {"docs": [document]}} for document in DOCS]},
            "year": {"groups": [{"doclist": {"docs": DOCS}}]},
        },
    },
    "Solr, simple groups": {**HEADER, "grouped": {"site": {"doclist": {"docs": DOCS}}}},
    "Solr, expanded": {
        **HEADER,
        "response": {"docs": DOCS[:1]},
        "expanded": {"x": {"docs": DOCS[1:]}},
    },
    "Solr, another key beside an id": {
        **HEADER,
        "response": {"docs": each(lambda id, title, _: {"id": 7, "code": id, "name": [title]})},
        "highlighting": {"b": {"features": [CAR]}, "a": {"manu_txt": [CAT]}},
    },
    "Solr, the key not asked for": {
        **HEADER,
        "response": {"docs": [{"score": 2}, {"score": 1}]},
        "highlighting": dict(each(lambda id, t, body: (id, {"title": [t], "_text_": [body]}))),
    },
    "Solr, fields by language": {
        "responseHeader": {"params": {"json": json.dumps({"query": "jaguar"})}},
        "response": {"docs": each(lambda id, t, b: {"id": id, "title_de": t, "text_txt_de": b})},
    },
    "Solr in XML, groups": """<response><lst name="responseHeader"><lst name="params">
        <str name="q">jaguar</str></lst></lst><lst name="grouped"><lst name="site">
        <arr name="groups">{}</arr></lst></lst></response>""".format(
        "".join(
            each(
                """<lst><result name="doclist"><doc><str name="id">{}</str>
                <str name="title">{}</str><arr name="body"><str>{}</str></arr>
                </doc></result></lst>""".format
            )
        )
    ),
    "a log of searches": {"q": "jaguar", "user": "u1", "response": ELASTIC},
    "a numbered search": {"id": 3, "query": "jaguar", "items": DOCS},
    "by query": {"jaguar": DOCS},
    "responses by query": {"jaguar": ELASTIC},
    "rows in a wrapper": {"results": [{"query": "jaguar", **document} for document in DOCS]},
    "Meilisearch": {"results": [{"indexUid": "i", "query": "jaguar", "hits": DOCS}]},
    "Algolia": {
        "query": "jaguar",
        "hits": each(
            lambda id, title, body: {
                "objectID": id,
                "title": title,
                "_snippetResult": {"story": {"value": body, "matchLevel": "full"}},
            }
        ),
    },
    "Typesense": {
        "request_params": {"q": "jaguar"},
        "grouped_hits": each(
            lambda id, title, body: {
                "hits": [
                    {
                        "document": {"id": id, "title": title},
                        "highlights": [{"field": "story", "snippet": body}],
                    }
                ]
            }
        ),
    },
    "Google": {"queries": {"request": [{"searchTerms": "jaguar"}]}, "items": DOCS},
    "Bing": {"queryContext": {"originalQuery": "jaguar"}, "webPages": {"value": DOCS}},
    "Brave": {"query": {"original": "jaguar"}, "web": {"results": DOCS}},
    "SerpApi": {"search_parameters": {"q": "jaguar"}, "organic_results": DOCS},
}
NAMING_NONE = {
    "fields": elastic(lambda title, body: {"fields": {"title": [title], "page.body": [body]}}),
    "highlights of sub-fields": elastic(
        lambda title, body: {"highlight": {"title.english": [title], "story.stemmed": [body]}}
    ),
    "an unusual field, in part highlighted": elastic(
        lambda title, body: {
            "_source": {"title": title, "story": body},
            "highlight": {"story": ["big <em>cat</em>"]} if title == "Cat" else {},
        }
    ),
    "nested inner hits": elastic(
        lambda title, body: {
            "_source": {"title": title},
            "inner_hits": {"p": {"hits": {"hits": [{"_nested": {}, "_source": {"text": body}}]}}},
        }
    ),
    "collapsed": {
        "hits": {
            "hits": [
                {**HITS[0], "fields": {"site": ["x"]}, "inner_hits": {"more": ELASTIC}},
            ]
        }
    },
    "top hits": {
        "hits": {"hits": []},
        "aggregations": {"sites": {"buckets": [{"key": "x", "top": ELASTIC}]}},
    },
    "asynchronous": {"id": "Fm", "is_partial": False, "response": ELASTIC},
    "beside a publisher": source(
        lambda title, body: {
            "publisher": {"id": 1, "name": "Gazette", "description": NOTICE, "url": "http://g"},
            "article": {"name": title, "headline": title, "body": body},
        }
    ),
    "an unusual field beside a notice": source(
        lambda title, body: {"title": title, "rights": NOTICE[:50], "story": {"lead": body}}
    ),
    "by language": source(lambda t, b: {"title": {"en": t}, "content": {"en": b, "lang": "en"}}),
    "a list of sections": source(
        lambda title, body: {"title": title, "sections": [{"kind": "lead", "text": body}]}
    ),
    "two schemas": source(lambda t, body: {"title": t, "body" if t == "Cat" else "story": body}),
    "ES|QL": {
        "columns": [{"name": name} for name in DOCS[0]],
        "values": each(lambda *cells: cells),
    },
    "App Search": {"results": [{k: {"raw": v} for k, v in doc.items()} for doc in DOCS]},
    "CloudSearch": {
        "hits": {"hit": each(lambda id, t, b: {"id": id, "fields": {"title": t, "plot": b}})}
    },
    "Vespa": {
        "root": {"children": each(lambda id, t, b: {"id": id, "fields": {"title": t, "body": b}})}
    },
    "Azure": {
        "value": each(lambda id, t, b: {"id": id, "title": t, "@search.highlights": {"x": [b]}})
    },
    "hits with a total of their own": {"hits": [{**document, "total": 1} for document in DOCS]},
    "results with lists of their own": each(
        lambda id, t, b: {"id": id, "title": [t], "body": [{"text": b}], "items": []}
    ),
    "Solr, a field that looks like the key": {
        "response": {
            "docs": each(lambda id, t, _: {"next": "ba"["ab".index(id)], "k": id, "title": t})
        },
        "highlighting": {"a": {"body": [CAT]}, "b": {"body": [CAR]}},
    },
    "Qdrant": {
        "status": "ok",
        "result": each(lambda id, t, b: {"id": id, "payload": {"title": t, "text": b}}),
    },
}


@pytest.mark.parametrize("name", NAMING_THE_QUERY | NAMING_NONE)
def test_every_response_gives_the_same_results(read, name):
    [query] = read("file", (NAMING_THE_QUERY | NAMING_NONE)[name])
    assert query.name == ("jaguar" if name in NAMING_THE_QUERY else "file")
    assert (query.ids, query.results, query.error) == (["a", "b"], RESULTS, None)


def test_responses_and_objects_in_python_and_in_cells(tmp_path):
    listed = [{**doc, "body": [{"kind": "lead", "content": doc["body"]}]} for doc in DOCS]
    pd.DataFrame(listed).to_parquet(tmp_path / "listed.parquet")
    cells = pd.DataFrame({"query": ["jaguar"], "results": [DOCS]})
    for given in (ELASTIC, [ELASTIC], cells, pd.DataFrame(listed), tmp_path / "listed.parquet"):
        [query] = read_queries(given)
        assert (query.ids, query.results) == (["a", "b"], RESULTS)


def test_a_given_name_finds_a_nested_field_and_a_responses_query(read):
    response = {"kw": "big cats", **source(lambda title, body: {"x": {"y": title}, "body": body})}
    [query] = read("a.json", response, columns={"query": "kw", "snippet": "x.y"})
    assert (query.name, query.results) == ("big cats", [Result("Cat"), Result("Car")])


ERRORS = {
    "Elasticsearch": {"error": {"root_cause": [{"reason": "no luck"}]}, "status": 400},
    "Solr": {**HEADER, "error": {"metadata": ["a", "b"], "msg": "no luck", "code": 400}},
    "Solr in XML": '<response><lst name="error"><str name="msg">no luck</str></lst></response>',
    "Meilisearch": {"message": "no luck", "code": "x", "type": "y", "link": "https://z"},
    "Typesense": {"results": [{"code": 404, "error": "no luck"}]},
    "Vespa": {"root": {"fields": {"totalCount": 0}, "errors": [{"message": "no luck"}]}},
    "a script's own": {"query": "jaguar", "results": [], "error": "no luck"},
    "all shards": {"_shards": {"failed": 1, "failures": [{"reason": {"reason": "no luck"}}]}}
    | {"hits": {"hits": []}},
}


@pytest.mark.parametrize("name", ERRORS)
def test_an_error_body_fails_its_query_in_the_engines_words(read, name):
    [query] = read("file", ERRORS[name])
    assert query.ids == []
    assert 'file: the engine answered with an error, "no luck' in query.error


def test_a_result_about_an_error_is_a_result(read):
    [query] = read("a.json", [{"title": "Crash", "error": "NullPointerException"}])
    assert (query.results, query.error) == ([Result("", "Crash")], None)


@pytest.mark.parametrize(
    "response",
    [{"hits": {"total": 0}}, {"grouped": {"site": {"matches": 0, "groups": []}}}, {"hits": []}],
)
def test_no_results_are_no_error(read, response):
    [query] = read("a.json", response)
    assert (query.ids, query.error) == ([], None)


def test_the_user_hears_of_partial_results():
    assert "results may be missing" in read_queries({"timed_out": True, **ELASTIC}).notes[1]


def test_ids_gain_their_index_only_in_a_query_that_needs_it(read):
    apart, shared = ([HITS[0], {**hit, "_index": "j"}] for hit in reversed(HITS))
    queries = read("a.json", {"responses": [{"hits": {"hits": hits}} for hits in (apart, shared)]})
    assert [query.ids for query in queries] == [["a", "b"], ["i/a", "j/a"]]


@pytest.mark.parametrize("indent", [None, 2])
def test_a_truncated_response_fails_alone(read, indent):
    one, two, three = (
        json.dumps({"query": name, "results": DOCS}, indent=indent) for name in "xyz"
    )
    queries = read("a.json", f"{one}\n{two[:-40]}\n{three}\n")
    assert [(query.name, query.results) for query in queries] == [
        ("x", RESULTS),
        ("y", []),
        ("z", RESULTS),
    ]
    assert "broken JSON" in queries[1].error


def test_a_query_may_be_named_like_a_field(read):
    queries = read("a.json", {"jaguar": DOCS, "summary": DOCS, "java": []})
    assert [(query.name, len(query.ids)) for query in queries] == [
        ("jaguar", 2),
        ("summary", 2),
        ("java", 0),
    ]
