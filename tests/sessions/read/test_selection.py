import pytest

from dask_seqclust import InputError, cluster_sessions, read_sessions
from dask_seqclust.sessions.read.selection import columns_of, select_where
from tests.shop import shop_visits, with_columns

VISITS = [["/", "/cart"], ["/blog/a", "/", "/blog/b"], ["/blog/b"], []]
SESSIONS = with_columns(
    VISITS, Device=["Phone", "desktop", None, "phone"], age=["9", "10", "x", "3"]
)


@pytest.mark.parametrize(
    ("where", "positions"),
    [
        ("device=phone", [0, 3]),
        ("device != phone", [1, 2]),
        ("device=", [2]),
        ("page=/", [0, 1]),
        ("page!=/blog/*", [0, 3]),
        ("entry=/blog/*", [1, 2]),
        ("exit=/cart", [0]),
        ("age>=9", [0, 1]),
        (["length>1", "entry=/"], [0]),
    ],
)
def test_conditions_select(where, positions):
    assert list(select_where(SESSIONS, where)) == [VISITS[at] for at in positions]


def test_only_the_inputs_own_columns_need_keeping():
    assert columns_of(["page=/a=b", "Device!=x", "length<3"]) == ["Device"]


@pytest.mark.parametrize(
    ("where", "message"),
    [
        ("phone", "write it as device=mobile"),
        ("device=tablet", 'none of 4 sessions has "device=tablet"'),
        ("country=de", 'no column "country" among "Device"'),
        ("device>3", "does not compare numbers"),
    ],
)
def test_bad_conditions_are_refused(where, message):
    with pytest.raises(InputError, match=message):
        select_where(SESSIONS, where)


def test_a_model_keeps_its_conditions_and_sessions_their_ids():
    visits, _ = shop_visits(300)
    result = cluster_sessions(visits, 3, where="entry=/")
    ids = [at for at, visit in enumerate(visits) if visit[0] == "/"]
    assert result.assignments["session"].tolist() == ids
    assert result.model.assign(visits).assignments.equals(result.assignments)
    assert f"Selected {len(ids)} of 300 sessions: entry=/." in result.describe()


def test_a_page_is_not_taken_for_its_whole_group():
    events = [{"session": at, "page": f"/product/{at}"} for at in range(30)]
    with pytest.raises(InputError, match='"/product/3" is grouped as /product/:id'):
        read_sessions(events, where="page=/product/3")
