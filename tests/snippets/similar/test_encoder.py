"""Sentence encoders, with a small ONNX model made here."""

import json
import os

import numpy as np
import pytest

from dask_seqclust.errors import InputError
from dask_seqclust.snippets.cluster import cluster_snippets
from dask_seqclust.snippets.similar.encoder import encode

onnx = pytest.importorskip("onnx")

VECTORS = {"[UNK]": [0, 0], "zug": [1, 0], "obst": [0.9, 0.1], "apfel": [0, 1], "bahn": [0.1, 0.9]}


@pytest.fixture
def folder(tmp_path):
    """An encoder that looks each token's vector up."""
    make, kinds = onnx.helper, onnx.TensorProto
    graph = make.make_graph(
        [make.make_node("Gather", ["table", "input_ids"], ["states"])],
        "lookup",
        [make.make_tensor_value_info("input_ids", kinds.INT64, ["texts", "tokens"])],
        [make.make_tensor_value_info("states", kinds.FLOAT, ["texts", "tokens", 2])],
        [onnx.numpy_helper.from_array(np.array([*VECTORS.values()], np.float32), "table")],
    )
    model = make.make_model(graph, ir_version=9, opset_imports=[make.make_opsetid("", 17)])
    onnx.save(model, tmp_path / "model.onnx")
    vocabulary = {word: at for at, word in enumerate(VECTORS)}
    tokenizer = {
        "version": "1.0",
        "pre_tokenizer": {"type": "Whitespace"},
        "model": {"type": "WordLevel", "vocab": vocabulary, "unk_token": "[UNK]"},
    }
    (tmp_path / "tokenizer.json").write_text(json.dumps(tokenizer))
    return tmp_path


def test_a_vector_is_the_mean_over_the_first_tokens(folder):
    vectors = encode(["zug apfel", "zug " * 256 + "apfel " * 256], str(folder))
    np.testing.assert_allclose(vectors, [[0.5, 0.5], [1, 0]])


def test_the_encoder_links_results_that_only_it_finds_alike(folder):
    texts = ["zug", "apfel", "obst", "bahn"]
    assert (0, 2) not in [cluster.members for cluster in cluster_snippets(texts)]
    clusters = cluster_snippets(texts, embeddings=folder)
    assert sorted(cluster.members for cluster in clusters) == [(0, 2), (1, 3)]


def test_the_callers_environment_is_left_alone(folder, monkeypatch):
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY", raising=False)
    encode(["zug"], str(folder))
    assert "ORT_DISABLE_TELEMETRY" not in os.environ


def test_a_folder_without_a_model(tmp_path):
    with pytest.raises(InputError, match=r"needs tokenizer\.json and onnx/model\.onnx"):
        cluster_snippets([], embeddings=str(tmp_path))


def test_a_missing_folder(tmp_path):
    with pytest.raises(InputError, match="no such folder"):
        cluster_snippets([], embeddings=str(tmp_path / "missing"))


def test_a_damaged_model(folder):
    (folder / "model.onnx").write_text("cut short")
    with pytest.raises(InputError, match="cannot load the encoder"):
        cluster_snippets(["zug"], embeddings=str(folder))
