"""The suffix net, against a plain listing of phrases."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dask_seqclust.snippets.phrases.net import build_net, shared_part
from dask_seqclust.snippets.phrases.pruning import prune
from dask_seqclust.snippets.results import Result, Settings
from dask_seqclust.snippets.words.text import clean

sentences = st.lists(st.lists(st.sampled_from(["red", "green", "blue", "pink"]), max_size=9))


def net_of(texts, shared_by=1):
    results = [Result(" ".join(words)) for words in texts]
    return build_net(clean(results, "", Settings(), lambda _: str), shared_by=shared_by)


@given(sentences, st.integers(1, 3))
def test_a_node_for_each_phrase_linked_to_its_suffix(texts, shared_by):
    expected = {}
    for result, text in enumerate(texts):
        words = [word for at, word in enumerate(text) if text[at - 1 : at] != [word]]
        for start in range(len(words)):
            for length in range(1, 6):
                expected.setdefault(tuple(words[start : start + length]), set()).add(result)
    net = net_of(texts, shared_by)
    assert {node.phrase: node.members for node in net.nodes} == {
        phrase: members for phrase, members in expected.items() if len(members) >= shared_by
    }
    assert all(node.link.phrase == node.phrase[1:] for node in net.nodes)


@given(sentences)
def test_pruning_leaves_a_meaning_once_in_a_branch_and_loses_no_result(texts):
    placed = set()
    for head in prune(net_of(texts)):
        branch = [head]
        for part in branch:
            branch.extend(part.children)
            assert all(part.node.phrase[-1] in texts[result] for result in part.left)
            placed |= part.left
        assert len({part.node.phrase[-1] for part in branch}) == len(branch)
    assert placed == {result for result, text in enumerate(texts) if text}


@pytest.mark.parametrize("depth", [1, 3, 5])
def test_the_shared_part_has_the_size_of_the_whole_net(depth):
    texts = ["red fox jumps high. Red fox sleeps", "brown bear eats red fox", "", "bear eats honey"]
    words = clean(list(map(Result, texts)), "", Settings(), lambda _: str)
    whole, part = build_net(words, depth), shared_part(words, depth)
    assert part.size == whole.size
    shared = [(node.phrase, node.starts) for node in whole.nodes if len(node.members) > 1]
    assert [(node.phrase, node.starts) for node in part.nodes] == shared
