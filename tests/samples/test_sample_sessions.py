import numpy as np

from dask_seqclust.samples.sessions import planted_journeys, write_sample


def test_without_skips_or_noise_each_label_is_one_journey():
    sessions, labels = planted_journeys(200, 4, skip=0, noise=0)
    assert len({(label, *pages) for label, pages in zip(labels, sessions, strict=True)}) == 4
    assert len(set(map(tuple, sessions))) == 4


def test_the_seed_decides_the_sessions():
    assert planted_journeys(50, seed=1)[0] == planted_journeys(50, seed=1)[0]
    assert planted_journeys(50, seed=1)[0] != planted_journeys(50, seed=2)[0]


def test_sizes_follow_the_imbalance_and_the_strays():
    _, labels = planted_journeys(5000, 2, imbalance=3, strays=0.2)
    np.testing.assert_allclose(np.bincount(labels + 1) / 5000, [0.2, 0.6, 0.2], atol=0.02)


def test_the_shop_log_is_the_same_each_time(tmp_path):
    first, second = write_sample(tmp_path / "a"), write_sample(tmp_path / "b")
    assert first.read_bytes() == second.read_bytes()
    assert "GET /checkout/thank-you " in first.read_text()
