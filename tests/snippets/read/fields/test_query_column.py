import pytest

from dask_seqclust.errors import InputError
from dask_seqclust.snippets.read import read_queries

ANIMALS = ["jaguar", "python", "seal"]


def rows(order, **columns):
    """Twelve results of three queries. A column is a function of the query and the rank."""
    pairs = sorted(((query, rank) for query in range(3) for rank in range(4)), key=order)
    return [
        {"snippet": f"On the {ANIMALS[q]}", **{name: of(q, rank) for name, of in columns.items()}}
        for q, rank in pairs
    ]


def by_query(pair):
    return pair


def by_rank(pair):
    return pair[::-1]


@pytest.mark.parametrize(
    "table",
    [
        rows(by_query, asked=lambda q, _: ANIMALS[q]),
        rows(by_query, topic=lambda q, _: 301 + q, rank=lambda _, rank: rank + 1),
        rows(by_rank, pos=lambda _, rank: rank + 1, asked=lambda q, _: ANIMALS[q]),
        rows(by_query, topic=lambda q, _: 301 + q, id=lambda _, rank: f"d{rank}"),
    ],
)
def test_two_signs_show_the_query_column(table):
    queries = read_queries(table)
    assert [{one.snippet for one in query.results} for query in queries] == [
        {f"On the {animal}"} for animal in ANIMALS
    ]


@pytest.mark.parametrize(
    "table",
    [rows(by_query, topic=lambda q, _: 301 + q), rows(by_rank, topic=lambda q, _: ANIMALS[q])],
)
def test_with_one_sign_the_user_must_say(table):
    with pytest.raises(InputError, match='"topic" may be it; name it with query_column='):
        read_queries(table)
    assert read_queries(table, columns={"query": "topic"}).sizes == [4, 4, 4]
    assert read_queries(table, query="animals").sizes == [12]


def test_facets_and_figures_do_not_split_a_query():
    table = rows(
        by_query,
        site=lambda q, _: ANIMALS[q],
        weight=lambda q, _: q + 0.5,
        colour=lambda q, rank: ["red", "tan"][(q + rank) % 2],
        rank=lambda q, rank: 4 * q + rank,
    )
    assert read_queries(table).sizes == [12]
