"""Intervals with long-tailed sample weights."""

import pickle

import numpy as np
import polars as pl
import pytest

import cmwidget as cmw
from scripts.coverage import measure_tail_coverage

from_predictions = cmw.ConfusionMatrix.from_predictions


@pytest.mark.parametrize(("name", "sigma"), [("recall", 1), ("precision", 1.5), ("f1", 1.5)])
def test_coverage_when_the_heaviest_samples_are_the_errors(name, sigma):
    assert measure_tail_coverage(name, 200, sigma, 0.99, run_count=100) >= 0.92


def test_every_source_of_a_matrix_gives_the_same_interval():
    rng = np.random.default_rng(0)
    actual, site = rng.integers(2, size=(2, 300))
    scores, weights = rng.normal(4 * actual - 2), rng.lognormal(0, 1.5, 300)
    frame = pl.DataFrame({"t": actual, "p": scores >= 0, "w": weights, "site": site})
    frame = frame.cast({"p": int})
    matrix, lazy_matrix = (
        from_predictions("t", "p", data=data, sample_weight="w") for data in (frame, frame.lazy())
    )
    for other in (
        lazy_matrix,
        sum(lazy_matrix.by_group("site").values()),
        pickle.loads(pickle.dumps(lazy_matrix)),
        cmw.ThresholdSweep(actual, scores, sample_weight=weights).at(0),
        from_predictions(actual, frame["p"], sample_weight=1e6 * weights, count=[1] * 300),
    ):
        assert other.interval("precision") == pytest.approx(matrix.interval("precision"))
