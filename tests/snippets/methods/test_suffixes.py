"""SSNC on the paper's worked example, stage by stage, and STC beside it."""

import pytest

from dask_seqclust.snippets.cluster import cluster_snippets
from dask_seqclust.snippets.phrases.base_clusters import pruned_phrases, shared_phrases
from dask_seqclust.snippets.phrases.net import build_net
from dask_seqclust.snippets.phrases.pruning import compact, prune
from dask_seqclust.snippets.results import Cluster, Result, Settings
from dask_seqclust.snippets.words.meanings import meaning_key
from dask_seqclust.snippets.words.text import clean

PAPERS = [
    "john wrote the paper in the morning",
    "the paper was written by John in the morning",
    "the paper is made from wood",
]
OTHER_WORDS = [
    "mary sang the anthem in the stadium",
    "the anthem was sung by Mary in the stadium",
    "the anthem is played on trumpets",
]
UNRELATED = ["volcanoes erupt lava", "bakers knead dough"]
meaning = meaning_key("english")


def net_of(texts, key=meaning):
    return build_net(clean([Result(text) for text in texts], "", Settings(), lambda _: key))


def outline(branches):
    return [(part.node.phrase, part.left, outline(part.children)) for part in branches]


@pytest.mark.parametrize("unrelated", [[], UNRELATED])
@pytest.mark.parametrize(
    ("texts", "words"),
    [
        (PAPERS, "john wrote paper morning made wood"),
        (OTHER_WORDS, "mary sang anthem stadium played trumpets"),
    ],
)
def test_the_worked_example(texts, words, unrelated):
    john, wrote, paper, morn, made, wood = map(meaning, words.split())
    net = net_of(texts + unrelated)

    cleaned = [john, wrote, paper, morn, "", paper, wrote, john, morn, "", paper, made, wood, ""]
    assert net.words.keys[:14] == cleaned

    # Figure 2
    heads = [key for key, head in net.root.children.items() if min(head.members) < 3]
    assert heads == [john, wrote, paper, morn, made, wood]
    first = net.root.children[john]
    assert list(first.children) == [wrote, morn]
    assert first.children[wrote].link is net.root.children[wrote]

    # Figure 6, before and after compaction
    fourth = ((john, wrote, paper, morn), {0, 1}, [])
    chain = ((john,), {1}, [((john, wrote), {1}, [((john, wrote, paper), {1}, [fourth])])])
    rest = ((paper, made, wood), {2}, [])
    pruned = prune(net)
    assert len(pruned) == 2 + len(unrelated)
    assert outline(pruned[:2]) == [chain, ((paper,), set(), [((paper, made), set(), [rest])])]
    assert outline(compact(pruned[:2])) == [chain, rest]

    # Table 1
    bases = pruned_phrases(compact(pruned[:2]))
    assert [(base.node.phrase, base.members, base.score) for base in bases] == [
        ((john,), {1}, 0),
        ((john, wrote), {1}, 2),
        ((john, wrote, paper), {1}, 3),
        ((john, wrote, paper, morn), {0, 1}, 8),
        ((paper, made, wood), {2}, 3),
    ]

    # Figure 7
    finals = cluster_snippets(texts + unrelated, method="ssnc", min_size=1)
    assert [(final.members, final.score) for final in finals] == [
        ((0, 1), 8),
        *(((at,), 3) for at in range(2, 3 + len(unrelated))),
    ]


def test_labels_are_the_snippets_own_words():
    assert cluster_snippets(PAPERS, method="ssnc", min_size=1) == [
        Cluster("john wrote paper morning", (0, 1), 8),
        Cluster("paper is made from wood", (2,), 3),
    ]


def test_only_meanings_bring_doctor_and_physician_together():
    texts = ["Doctor likes children", "Physician cares for child"]
    assert [cluster.members for cluster in cluster_snippets(texts, method="ssnc")] == [(0, 1)]
    assert cluster_snippets(texts, method="stc") == []


def test_stcs_base_clusters_and_their_merge():
    texts = ["cat ate cheese", "mouse ate cheese too", "cat ate mouse too"]
    shared = shared_phrases(net_of(texts, str), list(map(Result, texts)))
    bases = {" ".join(base.node.phrase): base for base in shared}
    assert {phrase: (base.members, base.score) for phrase, base in bases.items()} == {
        "ate": ({0, 1, 2}, 1.5),
        "mouse": ({1, 2}, 1),
        "cat ate": ({0, 2}, 4),
        "ate cheese": ({0, 1}, 4),
    }
    assert cluster_snippets(texts, method="stc") == [Cluster("cat ate", (0, 1, 2), 3)]
