import json

import pytest

from dask_seqclust.snippets.read import read_queries


@pytest.fixture
def read(tmp_path):
    """The queries of a file with this content: bytes, text, or a value to save as JSON."""

    def write_and_read(name, content, **options):
        text = content if isinstance(content, str | bytes) else json.dumps(content)
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return list(read_queries(tmp_path / name, **options))

    return write_and_read
