import pytest
from hypothesis import given
from hypothesis import strategies as st

from dask_seqclust.files import chunks
from dask_seqclust.files.chunks import Cutting, range_chunks, stream_chunks
from dask_seqclust.files.sources import Source


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    file = tmp_path_factory.mktemp("chunks") / "text"

    def save(data):
        file.write_bytes(data)
        return Source("text", str(file), len(data))

    return save


@given(text=st.text("ab\n", max_size=40), step=st.integers(1, 9))
def test_ranges_give_each_line_once_and_whole(saved, text, step):
    source = saved(data := text.encode())
    starts = range(0, len(data), step)
    cut = [chunk for at in starts for chunk in range_chunks(source, Cutting(), at, at + step)]
    assert [line for chunk in cut for line in chunk.data.splitlines(True)] == data.splitlines(True)
    assert all(data.startswith(chunk.data, chunk.offset) for chunk in cut)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_stream_is_not_cut_inside_a_quoted_cell(saved, monkeypatch, encoding):
    monkeypatch.setattr(chunks, "CHUNK_BYTES", 16)
    record = 'é,"b\n\nc"\n'
    cut = list(stream_chunks(saved((record * 9).encode(encoding)), Cutting(encoding, quoted=True)))
    assert len(cut) > 1
    assert [chunk.data.decode().replace(record, "") for chunk in cut] == [""] * len(cut)
    assert sum(chunk.data.decode().count(record) for chunk in cut) == 9
