"""Random predictions and scores, and the settings that keep Hypothesis seeded and fast."""

from typing import NamedTuple

import numpy as np
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

from cmwidget import ConfusionMatrix, ThresholdSweep
from cmwidget.metrics import CATALOGUE

fast_settings = settings(
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=[HealthCheck.too_slow],
)


class Predictions(NamedTuple):
    y_true: np.ndarray
    y_pred: np.ndarray
    weights: np.ndarray | None

    def build_matrix(self, **options):
        options["sample_weight"] = self.weights
        try:
            return ConfusionMatrix.from_predictions(self.y_true, self.y_pred, **options)
        except ValueError as error:
            if "two encodings" not in str(error):
                raise
        # A few random labels can look like two encodings, which is valid only if declared.
        labels = np.union1d(self.y_true, self.y_pred)
        return ConfusionMatrix.from_predictions(self.y_true, self.y_pred, labels=labels, **options)


def generate_predictions(seed, class_count, row_count=300, *, weighted=False, copy_rate=0.6):
    """Return imbalanced classes that all occur in both columns.

    ``copy_rate`` of the predictions copy ``y_true``, and the others are uniformly random.
    """
    rng = np.random.default_rng(seed)
    y_true = rng.choice(class_count, row_count, p=rng.dirichlet(np.full(class_count, 4)))
    is_copied = rng.random(row_count) < copy_rate
    y_pred = np.where(is_copied, y_true, rng.integers(class_count, size=row_count))
    y_true[:class_count] = y_pred[:class_count] = np.arange(class_count)
    weights = rng.uniform(0.1, 3, row_count) if weighted else None
    return Predictions(y_true=y_true, y_pred=y_pred, weights=weights)


@st.composite
def draw_predictions(draw, max_class_count=5):
    """Draw up to 40 rows, in which a class may be absent, never predicted or always correct."""
    label = st.integers(0, draw(st.integers(1, max_class_count - 1)))
    weight = st.floats(0.01, 100)
    rows = draw(st.lists(st.tuples(label, label, weight, st.booleans()), min_size=1, max_size=40))
    y_true, y_random, weights, is_copied = map(np.array, zip(*rows, strict=True))
    return Predictions(
        y_true=y_true,
        y_pred=np.where(is_copied, y_true, y_random),
        weights=weights if draw(st.booleans()) else None,
    )


class Scores(NamedTuple):
    y_true: np.ndarray
    scores: np.ndarray
    weights: np.ndarray | None

    def build_sweep(self):
        return ThresholdSweep(self.y_true, self.scores, sample_weight=self.weights)

    def build_matrix(self, threshold):
        """Count the thresholded rows directly, independently of ``ThresholdSweep``."""
        return ConfusionMatrix.from_predictions(
            self.y_true, self.scores >= threshold, sample_weight=self.weights
        )


@st.composite
def draw_scores(draw):
    """Draw both classes with many tied scores, in any float dtype. Weights may be zero."""
    score = st.integers(-3, 9).map(lambda x: x / 10) | st.floats(-50, 50, width=32)
    weight = st.sampled_from([0, 1, 2]) | st.floats(0.01, 100)
    rows = draw(st.lists(st.tuples(st.integers(0, 1), score, weight), min_size=2, max_size=25))
    y_true, scores, weights = map(np.array, zip(*rows, strict=True))
    y_true[:2], weights[:2] = (0, 1), weights[:2] + 1
    dtype = draw(st.sampled_from([np.float64, np.float32, np.float16]))
    return Scores(
        y_true=y_true, scores=scores.astype(dtype), weights=weights if draw(st.booleans()) else None
    )


def generate_binormal_scores(seed, row_count, prevalence=0.3, separation=1.5):
    """Return unit normal scores, whose mean is ``separation`` for positives and 0 for negatives."""
    rng = np.random.default_rng(seed)
    y_true = (rng.random(row_count) < prevalence).astype(int)
    return Scores(y_true=y_true, scores=rng.normal(separation * y_true), weights=None)


def list_metric_queries(matrix):
    """Return ``(metric, options)`` for every metric, with each applicable set of options."""
    per_class_options = [{"pos_label": matrix.labels[0]}, {"pos_label": matrix.labels[-1]}]
    per_class_options += [{"average": average} for average in ("macro", "weighted", "micro")]
    return [
        (metric, options)
        for metric in CATALOGUE.values()
        for options in (per_class_options if metric.per_class else [{}])
    ]
