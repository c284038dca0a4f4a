import pytest

from cmwidget import ConfusionMatrix


@pytest.fixture
def binary_matrix():
    return ConfusionMatrix([[11, 3], [2, 9]], labels=["cat", "not cat"], pos_label="cat")


@pytest.fixture
def multiclass_matrix():
    return ConfusionMatrix([[11, 1, 2], [2, 9, 3], [1, 1, 8]], labels=["cat", "dog", "fish"])
