"""An optional sentence encoder, run by ONNX Runtime and loaded once in each process."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from dask_seqclust.errors import InputError
from dask_seqclust.files.locations import cause, install_advice
from dask_seqclust.snippets.similar.linking import Matrix

EXAMPLE = "Xenova/all-MiniLM-L6-v2"
TOKENS_READ = 256

_GRAPHS = ("onnx/model.onnx", "model.onnx")
_NO_TELEMETRY = "ORT_DISABLE_TELEMETRY"
_loading = threading.Lock()


def encode(texts: Sequence[str], model: str) -> Matrix:
    """A vector for each text."""
    with _loading, _without_telemetry():
        encoder = _load(model)
    return np.array([encoder(text) for text in texts], dtype=np.float32)


@cache
def locate(model: str) -> tuple[Path, Path]:
    """The ONNX file and the tokenizer of a folder, or of a model on Hugging Face, downloaded."""
    if not all(map(find_spec, ("onnxruntime", "tokenizers"))):
        raise InputError(
            f"embeddings need ONNX Runtime and tokenizers; {install_advice('embeddings')}"
        )
    folder = Path(model).expanduser()
    if not folder.is_dir():
        return _download(model, _GRAPHS[0]), _download(model, "tokenizer.json")
    graphs = [folder / name for name in _GRAPHS if (folder / name).is_file()]
    if not graphs or not (folder / "tokenizer.json").is_file():
        raise InputError(
            f"{model}: an encoder needs tokenizer.json and {' or '.join(_GRAPHS)}; "
            f"name one with ONNX weights, such as {EXAMPLE}"
        )
    return graphs[0], folder / "tokenizer.json"


def _download(model: str, file: str) -> Path:
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(model, file))
    except (OSError, ValueError) as error:
        raise InputError(
            f"{model}: no such folder, and Hugging Face gave no {file} for it "
            f"({type(error).__name__}); name a folder, or a model in ONNX form such as {EXAMPLE}"
        ) from error


@contextmanager
def _without_telemetry() -> Iterator[None]:
    """ONNX Runtime reports its use to its makers, unless it starts with this variable set."""
    is_callers = _NO_TELEMETRY in os.environ
    os.environ.setdefault(_NO_TELEMETRY, "1")
    try:
        yield
    finally:
        if not is_callers:
            del os.environ[_NO_TELEMETRY]


@cache
def _load(model: str) -> Callable[[str], Matrix]:
    graph, tokenizer_file = locate(model)
    import onnxruntime
    from tokenizers import Tokenizer, Truncation

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # Dask supplies the parallelism.
    try:
        session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
        tokenizer = Tokenizer.from_file(str(tokenizer_file)).compile()
    except Exception as error:  # Neither library's errors have a narrower base class.
        raise InputError(
            f"{model}: cannot load the encoder ({cause(error).splitlines()[0]}); fetch it again"
        ) from error
    names = [wanted.name for wanted in session.get_inputs()]

    # Without padding, a batch would save little, and a vector cannot depend on other texts.
    def encoder(text: str) -> Matrix:
        tokens = tokenizer.encode(text, padding=None, truncation=Truncation(TOKENS_READ))
        ids = np.array([tokens.ids], dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
        output = session.run(None, {name: inputs[name] for name in names})[0]
        # The mean over tokens, unless the model has pooled them itself.
        return np.asarray(output.reshape(-1, output.shape[-1]).mean(axis=0))

    return encoder
