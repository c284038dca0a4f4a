"""Counting pairs of codes, by bincount and by sorting."""

from collections import Counter

import numpy as np
import pytest

from cmwidget.counts.sparse_cells import coalesce_cells, compute_unit_weights, count_pairs


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(
    ("shape", "row_count"),
    [
        ((2, 2), 0),
        ((2, 2), 70_000),
        ((1, 256), 900),
        ((16, 16), 70_000),
        ((256, 256), 140_000),
        ((300, 200), 50),
        ((300, 200), 0),
        ((65_536, 65_536), 1000),
    ],
)
def test_count_pairs_equals_a_python_loop(shape, row_count, weighted):
    rng = np.random.default_rng(row_count)
    actual, predicted = (rng.integers(n, size=row_count).astype(np.uint16) for n in shape)
    weights = rng.integers(1, 9, row_count) if weighted else np.ones(row_count, int)
    expected, squared_weights = Counter(), Counter()
    for *cell, weight in zip(actual.tolist(), predicted.tolist(), weights.tolist(), strict=True):
        expected[tuple(cell)] += weight
        squared_weights[tuple(cell)] += weight**2
    cells = count_pairs(
        actual,
        predicted,
        shape,
        **({"weights": weights, "squared_weights": weights**2} if weighted else {}),
    )
    coordinates = list(zip(cells.actual.tolist(), cells.predicted.tolist(), strict=True))
    assert coordinates == sorted(expected)
    assert cells.values.tolist() == [expected[x] for x in coordinates]
    assert cells.effective_squared_weights.tolist() == [squared_weights[x] for x in coordinates]
    assert cells.has_integer_counts is not weighted


def test_coalesce_cells_sorts_sums_and_removes_zeros():
    cells = coalesce_cells(
        np.array([1, 0, 1, 0]), np.array([0, 1, 0, 0]), np.array([2, 3, 4, 0]), None, 2
    )
    assert [x.tolist() for x in (cells.actual, cells.predicted, cells.values)] == [
        [0, 1],
        [1, 0],
        [3, 6],
    ]


def test_compute_unit_weights():
    # Weights 2 and 2; no sample; weight 4; a weight whose square underflows.
    unit_weights = compute_unit_weights(np.array([4, 0, 4, 1e-200]), np.array([8, 0, 16, 0.0]))
    assert unit_weights.tolist() == [2, 3, 4, 1e-200]
