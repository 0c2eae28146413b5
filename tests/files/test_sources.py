import bz2
import gzip
import lzma
import zipfile

import fsspec
import pytest

from dask_seqclust import InputError
from dask_seqclust.files.sources import find_sources, printable

TEXT = b"".join(b"line %d\n" % number for number in range(5000))


@pytest.mark.parametrize("compress", [bytes, gzip.compress, bz2.compress, lzma.compress])
def test_compression_is_known_by_content_and_truncation_is_an_error(tmp_path, compress):
    file = tmp_path / "log.1"
    file.write_bytes(compress(TEXT))
    assert find_sources(file)[0].read() == TEXT
    if compress is not bytes:
        file.write_bytes(compress(TEXT)[:-9])
        with pytest.raises(InputError, match=r"log.1: the archive is truncated"):
            find_sources(file)[0].read()


def test_each_member_of_a_zip_archive_is_a_source(tmp_path):
    file = tmp_path / "export.zip"
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("day/10.json.gz", gzip.compress(b"ten"))
        archive.writestr("day/9.json", b"nine")
        archive.writestr("__MACOSX/day/._9.json", b"junk")
    assert [source.read() for source in find_sources(file)] == [b"nine", b"ten"]
    file.write_bytes(file.read_bytes()[:-30])
    with pytest.raises(InputError, match="truncated"):
        find_sources(file)


def test_folders_and_globs_give_each_file_once(tmp_path):
    for name in ("a[1].log", "old/b.log", ".hidden", "_SUCCESS"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(name)
    (tmp_path / "empty.log").touch()
    sources = find_sources([tmp_path / "a[1].log", tmp_path, f"file://{tmp_path}/**/*.log"])
    assert [source.read() for source in sources] == [b"a[1].log", b"old/b.log"]


def test_urls_may_be_files_folders_or_globs():
    memory = fsspec.filesystem("memory")
    memory.pipe({"/sources/a.log.gz": gzip.compress(b"a"), "/sources/old/b.log": b"b"})
    for url, contents in {"a.log.gz": [b"a"], "": [b"a", b"b"], "*/*.log": [b"b"]}.items():
        assert [source.read() for source in find_sources(f"memory://sources/{url}")] == contents
    with pytest.raises(InputError, match="no such file"):
        find_sources("memory://sources/*.csv")


def test_missing_and_empty_inputs_are_named(tmp_path):
    with pytest.raises(InputError, match=r"gone\*: no such file"):
        find_sources(tmp_path / "gone*")
    with pytest.raises(InputError, match="the input is empty"):
        find_sources(tmp_path)
    with pytest.raises(InputError, match="must be paths"):
        find_sources([["a", "b"]])


def test_credentials_are_not_printable():
    assert printable("https://me:s3cr@t@host/a.log?sig=s3cr") == "https://host/a.log"
    with pytest.raises(InputError) as refusal:
        find_sources("nosuchscheme://me:s3cr@host/a.log?sig=s3cr")
    assert "s3cr" not in str(refusal.value)


def test_a_file_in_an_object_store_reads_lines_of_limited_length():
    class Bucket(fsspec.AbstractFileSystem):
        """Opens fsspec's buffered files, as S3's and the other stores' file systems do."""

        protocol = "bucket"

        def info(self, path, **options):
            return {"name": path, "size": len(TEXT), "type": "file"}

        def cat_file(self, path, start=None, end=None, **options):
            return TEXT[start:end]

    fsspec.register_implementation("bucket", Bucket, clobber=True)
    with find_sources("bucket://logs/a.log")[0].open() as stream:
        stream.seek(7)
        assert (stream.readline(3), stream.readline(99)) == (b"lin", b"e 1\n")
