"""The data and the plots of a threshold sweep's charts."""

import numpy as np
import pytest
from hypothesis import given
from matplotlib.figure import Figure
from sklearn.metrics import auc, precision_recall_curve, roc_curve

from cmwidget import ThresholdSweep
from cmwidget.metrics import cost
from cmwidget.plot.threshold_chart_data import (
    build_histogram,
    build_line_chart,
    compute_score_range,
)
from tests.strategies import draw_scores, fast_settings, generate_binormal_scores

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
DATA = generate_binormal_scores(0, 200)


def get_histogram(sweep, threshold=None):
    return build_histogram(
        sweep.sorted_scores,
        sweep.at(0).count_table.classes,
        sweep.positive_index,
        threshold=threshold,
    )


@pytest.mark.parametrize("scale", [1, 1e-20, 1e9])
def test_the_bins_equal_numpys_at_any_scale(scale):
    scores = DATA.scores * scale
    chart = get_histogram(ThresholdSweep(DATA.y_true, scores))
    for counts, label in ((chart.positive_counts, 1), (chart.negative_counts, 0)):
        assert (
            counts.tolist() == np.histogram(scores[DATA.y_true == label], chart.edges)[0].tolist()
        )


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_a_round_score_starts_its_bin(dtype):
    scores = (np.arange(51) / 50).astype(dtype)
    assert get_histogram(ThresholdSweep([1] * 51, scores)).positive_counts.tolist() == [1] * 49 + [
        2
    ]


@fast_settings
@given(draw_scores())
def test_the_bins_hold_every_sample(data):
    sweep = data.build_sweep()
    chart, cm = get_histogram(sweep), data.build_matrix(0)
    assert (chart.negative_counts.sum(), chart.positive_counts.sum()) == pytest.approx(
        cm.counts.sum(axis=1)
    )
    low, high = compute_score_range(sweep.sorted_scores)
    assert low - 1e-9 <= float(sweep.thresholds[0]) <= float(sweep.thresholds[-2]) <= high


@pytest.mark.parametrize("scores", [[0, 0], [7, 7], [0, 5e-324], [1, 1 + 3e-16], [-1e300, 1e300]])
def test_scores_with_minimal_spread_have_bins_of_nonzero_width(scores):
    chart = get_histogram(ThresholdSweep([0, 1], scores))
    assert (np.diff(chart.edges) > 0).all()
    assert (chart.positive_counts.sum(), chart.negative_counts.sum()) == (1, 1)


def test_the_four_regions_are_the_four_cells():
    sweep = ThresholdSweep(
        list("aaab"), [0.9, 0.8, 0.1, 0.7], pos_label="a", cell_names={"fn": "missed"}
    )
    assert get_histogram(sweep, 0.5).region_labels == {
        "tp": "true positive: 2",
        "fn": "missed: 1",
        "fp": "false positive: 1",
        "tn": "true negative: 0",
    }


def draw_chart(sweep, chart, **options):
    ax = sweep.plot(chart, ax=Figure().add_subplot(), **options)
    return ax, max((line.get_xydata() for line in ax.lines), key=len).T


def test_the_roc_curve_is_scikit_learns():
    ax, (x, y) = draw_chart(DATA.build_sweep(), "ROC", threshold=0.5)
    fpr, tpr, _ = roc_curve(*DATA[:2], drop_intermediate=False)
    np.testing.assert_allclose([x[::-1], y[::-1]], [fpr, tpr])
    cm = DATA.build_matrix(0.5)
    assert ax.lines[-1].get_xydata().tolist() == [[cm.score("fpr"), cm.score("recall")]]
    assert f"{auc(fpr, tpr):.3f}" in ax.get_title()


def test_the_precision_recall_curve_is_scikit_learns_without_its_artificial_endpoint():
    _, (x, y) = draw_chart(DATA.build_sweep(), "precision-recall")
    precision, recall, _ = precision_recall_curve(*DATA[:2])
    np.testing.assert_allclose([x, y], [recall, [*precision[:-1], np.nan]])


@pytest.mark.parametrize("metric", ["MCC", "lr_plus", cost(fp=1, tp=-4)])
def test_a_metric_against_the_threshold_stays_in_view(metric):
    chart = build_line_chart(DATA.build_sweep().sorted_scores, metric, max_point_count=240)
    expected = [DATA.build_matrix(threshold).score(metric) for threshold in chart.thresholds]
    assert chart.y == pytest.approx(expected, nan_ok=True)
    finite = chart.y[np.isfinite(chart.y)]
    assert chart.y_limits[0] <= finite.min() < finite.max() <= chart.y_limits[1]


def test_a_chart_does_not_grow_with_the_scores():
    sweep = generate_binormal_scores(0, 200_000).build_sweep()
    chart = build_line_chart(sweep.sorted_scores, "roc", max_point_count=240)
    assert len(chart.x) <= 241
    assert auc(chart.x, chart.y) == pytest.approx(sweep.roc_auc, abs=2e-4)


@pytest.mark.parametrize("chart", ["roc", "pr"])
def test_with_one_class_the_title_says_undefined(chart):
    assert "undefined" in draw_chart(ThresholdSweep([0, 0], [0.1, 0.9]), chart)[0].get_title()


def test_an_unknown_chart_lists_the_charts():
    with pytest.raises(ValueError, match='"histogram", "roc", "pr"'):
        DATA.build_sweep().plot("rock")
