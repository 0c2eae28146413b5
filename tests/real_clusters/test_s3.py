"""Input, output and the store on a local S3 server."""

from pathlib import Path

import numpy as np
import pytest
import s3fs
import zarr

from tests.jobs import eventually, listens, read_answers, run

PORT = 5555
ENVIRONMENT = {
    "AWS_ENDPOINT_URL": f"http://127.0.0.1:{PORT}",
    "AWS_ACCESS_KEY_ID": "test",
    "AWS_SECRET_ACCESS_KEY": "test",
    "AWS_DEFAULT_REGION": "us-east-1",
    "AWS_EC2_METADATA_DISABLED": "true",
}


@pytest.fixture(scope="module")
def s3(daemon, inputs):
    with pytest.MonkeyPatch.context() as environment:
        for name, value in ENVIRONMENT.items():
            environment.setenv(name, value)
        daemon("moto_server", "--host", "127.0.0.1", "--port", PORT)
        eventually(lambda: listens(PORT))
        system = s3fs.S3FileSystem(use_listings_cache=False)
        system.mkdir("bucket")
        system.put([str(inputs.log), str(inputs.queries)], "bucket/in/")
        yield system


def test_both_jobs_read_write_and_store_on_s3(s3, inputs, expected, tmp_path):
    for job in (inputs.sessions_job, inputs.snippets_job):
        words = [
            f"s3://bucket/in/{word.name}" if isinstance(word, Path) else word
            for word in job("s3://bucket/out")
        ]
        run(*words, "--store", "s3://bucket/store")
        stored = s3.find("bucket/store", detail=True)
        run(*words, "--store", "s3://bucket/store")
        assert stored
        assert s3.find("bucket/store", detail=True) == stored
    s3.get("bucket/out/", f"{tmp_path}/", recursive=True)
    assert read_answers(tmp_path) == expected["both jobs"]
    assert not [name for name in s3.find("bucket") if "partial" in name or "probe" in name]


def test_a_matrix_on_s3_equals_a_local_one(s3, inputs, tmp_path):
    for target in ("s3://bucket/matrix/d.zarr", tmp_path / "d.npy"):
        run("sessions", "distances", inputs.log, "--distinct", "-o", target)
    matrix = zarr.open("s3://bucket/matrix/d.zarr", mode="r")
    np.testing.assert_array_equal(matrix[:], np.load(tmp_path / "d.npy"))


def test_a_missing_bucket_is_refused_and_not_made(s3, inputs):
    done = run(*inputs.sessions_job("s3://absent/out"), status=2)
    assert "cannot write there" in done.stderr
    assert not s3.exists("absent")
