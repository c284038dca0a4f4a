import numpy as np
import pytest

import cmwidget as cmw


@pytest.fixture
def binary_matrix():
    return cmw.ConfusionMatrix([[11, 3], [2, 9]], labels=["cat", "not cat"], pos_label="cat")


@pytest.fixture
def multiclass_matrix():
    return cmw.ConfusionMatrix([[11, 1, 2], [2, 9, 3], [1, 1, 8]], labels=["cat", "dog", "fish"])


@pytest.fixture
def generate_predictions():
    def generate_data(class_count, row_count):
        rng = np.random.default_rng(class_count)
        y_true = np.arange(row_count) % class_count
        is_correct = rng.random(row_count) < 0.8
        return y_true, np.where(is_correct, y_true, rng.integers(0, class_count, row_count))

    return generate_data


@pytest.fixture
def labels_and_scores():
    rng = np.random.default_rng(0)
    y_true = rng.random(500) < 0.3
    return y_true, 1 / (1 + np.exp(1 - 2 * y_true - rng.normal(size=500)))
