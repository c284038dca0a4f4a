import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import stats

import cmwidget as cmw

from_predictions = cmw.ConfusionMatrix.from_predictions
VOCABULARY = np.array([f"word{i}" for i in range(200)])


def simulate_reviews(seed, *, effect=0.5, row_count=1500):
    """Return reviews in which "isn't" and night turn a cat into a dog. `fur` marks every cat."""
    rng = np.random.default_rng(seed)
    y = rng.choice(["cat", "dog", "fox"], row_count)
    is_negated, is_night = rng.random((2, row_count)) < 0.15
    rates = 0.1 + effect * ((y == "cat") & (is_negated | is_night))
    words = VOCABULARY[rng.integers(0, 200, (row_count, 8))].tolist()
    return pd.DataFrame(
        {
            "text": [
                " ".join(x) + (", Isn’t!" if flag else ".")
                for x, flag in zip(words, is_negated, strict=True)
            ],
            "light": np.where(is_night, "night", rng.choice(["day", "dusk"], row_count)),
            "fur": rng.normal(y == "cat", 0.5),
            "weight": rng.choice([0, 1, 1.5], row_count),
            "y": y,
            "pred": np.where(rng.random(row_count) < rates, "dog", y),
        }
    )


def find_features(data, actual="cat", predicted="dog", sample_weight=None, **options):
    matrix = from_predictions("y", "pred", data=data, sample_weight=sample_weight)
    return matrix.find_cell_features(actual, predicted, **options)


@pytest.mark.parametrize("convert", [lambda x: x, pl.from_pandas, lambda x: x.to_dict("list")])
def test_values_and_words_that_mark_a_cell(convert):
    frame = simulate_reviews(0)
    features = {x.description: x for x in find_features(convert(frame))}
    assert features.keys() == {"light = night", "text contains “isn't”"}
    is_in_cell, is_correct = ((frame.y == "cat") & (frame.pred == x) for x in ("dog", "cat"))
    for item, mask in (
        (features["light = night"], frame.light == "night"),
        (features["text contains “isn't”"], frame.text.str.contains("Isn’t")),
    ):
        np.testing.assert_array_equal(item.indices, np.flatnonzero(mask & is_in_cell))
        assert item.cell_proportion == pytest.approx(mask[is_in_cell].mean())
        assert item.reference_proportion == pytest.approx(mask[is_correct].mean())


def test_p_value_is_fishers_times_the_number_of_tests():
    frame = simulate_reviews(0)
    cat_rows = frame[frame.y == "cat"]
    table = pd.crosstab(cat_rows.light == "night", cat_rows.pred)
    (item,) = find_features(frame, columns="light")
    assert item.p_value == pytest.approx(3 * stats.fisher_exact(table, "greater").pvalue)


def test_pure_noise_yields_a_feature_in_at_most_5_percent_of_runs():
    runs = [find_features(simulate_reviews(seed, effect=0, row_count=900)) for seed in range(60)]
    assert sum(map(bool, runs)) <= 3
    assert runs[0].summary.startswith("No feature significantly distinguishes the ")


def test_weights_are_honoured():
    frame = simulate_reviews(0)
    item = find_features(frame, sample_weight="weight", columns=["light"])[0]
    cell = frame[(frame.y == "cat") & (frame.pred == "dog")]
    assert item.cell_proportion == pytest.approx(
        np.average(cell.light == "night", weights=cell.weight)
    )


@pytest.mark.parametrize("sample_weight", [None, "weight"])
@pytest.mark.parametrize("convert", [lambda x: pl.from_pandas(x).lazy(), duckdb.from_df])
def test_lazy_frame_gives_the_eager_result(convert, sample_weight):
    frame = simulate_reviews(0)
    expected = find_features(frame, sample_weight=sample_weight)
    actual = find_features(convert(frame), sample_weight=sample_weight)
    assert len(expected) == 2
    pd.testing.assert_frame_equal(actual.to_frame(), expected.to_frame())
    if sample_weight is None:
        assert [x.selection.sample_count for x in actual] == [len(x.indices) for x in expected]


def test_clusters_weaken_the_evidence_equally_in_a_lazy_frame():
    frame = simulate_reviews(0).assign(author=np.arange(1500) // 30)
    expected, actual = (
        from_predictions("y", "pred", data=data, cluster="author").find_cell_features("cat", "dog")
        for data in (frame, pl.from_pandas(frame).lazy())
    )
    pd.testing.assert_frame_equal(actual.to_frame(), expected.to_frame())
    assert len(actual) == 2
    assert find_features(frame)[0].p_value < actual[0].p_value


def test_a_diagonal_cell_is_compared_with_the_errors_of_its_class():
    features = find_features(simulate_reviews(0, row_count=6000), "cat", "cat", columns=["light"])
    assert {x.description for x in features} == {"light = day", "light = dusk"}
    assert "misclassified" in features.summary


def test_a_flag_that_marks_exactly_one_cell_is_reported():
    frame = simulate_reviews(0)
    frame["blurred"] = (frame.y == "cat") & (frame.pred == "dog")
    assert find_features(frame)[0].description == "blurred = True"


def test_an_empty_cell_has_no_features():
    features = find_features(simulate_reviews(0), "cat", "fox")
    assert not features
    assert "nothing to test that could distinguish the 0 “cat” predicted “fox”" in repr(features)


def test_invalid_input_names_the_argument():
    with pytest.raises(ValueError, match="Pass data="):
        from_predictions([0, 1], [0, 0]).find_cell_features(1, 0)
    with pytest.raises(ValueError, match="predicted="):
        find_features(simulate_reviews(0), "cat", "cow")
