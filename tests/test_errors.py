import pickle

import pytest

import dask_seqclust as sc
from dask_seqclust.errors import InputError


def test_python_names_the_keyword_and_the_command_the_flag(cli, tmp_path):
    (tmp_path / "a.txt").write_text("a b")
    with pytest.raises(InputError, match=r"^min_length= cannot be 0"):
        sc.read_sessions(tmp_path / "a.txt", min_length=0)
    done = cli("sessions", "read", tmp_path / "a.txt", "--gap", "soon", "-o", tmp_path / "a.csv")
    assert "--gap cannot be 'soon'" in done.stderr


def test_values_and_the_users_own_text_survive_a_trip_from_a_worker():
    error = pickle.loads(pickle.dumps(InputError('no page "a --b"; use --search=sample')))
    assert str(error) == 'no page "a --b"; use search="sample"'
    assert error.for_command.endswith("--search=sample")
