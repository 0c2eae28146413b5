"""Fixtures for the tests of reading."""

import pytest

from dask_seqclust import read_sessions


@pytest.fixture
def read(tmp_path):
    """Save lines, or bytes, in a file and read its sessions."""

    def saved_and_read(content, name="input.txt", **options):
        if isinstance(content, list):
            content = "".join(f"{line}\n" for line in content)
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_sessions(tmp_path / name, **options)

    return saved_and_read
