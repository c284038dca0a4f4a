"""Seeded samples with class probabilities."""

from types import SimpleNamespace

import numpy as np
from scipy.special import softmax

from cmwidget import ConfusionMatrix


def generate_samples(class_count=4, row_count=300, *, weighted=False, seed=0):
    random = np.random.default_rng(seed)
    y_true = random.integers(class_count, size=row_count)
    logits = 1.5 * random.normal(size=(row_count, class_count)) + 2 * np.eye(class_count)[y_true]
    samples = SimpleNamespace(
        y_true=y_true,
        y_pred=logits.argmax(axis=1),
        logits=logits,
        probabilities=softmax(logits, axis=1),
        weights=random.choice([0, 0.5, 1, 3], row_count) if weighted else None,
    )

    def build_matrix(y_score=samples.probabilities, **options):
        return ConfusionMatrix.from_predictions(
            y_true, samples.y_pred, y_score=y_score, sample_weight=samples.weights, **options
        )

    samples.build_matrix = build_matrix
    return samples
