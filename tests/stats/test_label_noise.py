import numpy as np
import pytest
from scipy.special import softmax

from cmwidget.stats.class_scores import ClassScores
from cmwidget.stats.label_noise import rank_suspect_labels


def rank_issues(labels, probabilities, weights=None):
    class_count = probabilities.shape[1]
    scores = ClassScores(
        values=probabilities,
        column_classes=np.arange(class_count),
        class_count=class_count,
        score_type="probability",
    )
    return rank_suspect_labels(labels, scores, class_count, weights)


def simulate_noise(class_count, separation, row_count=4000):
    rng = np.random.default_rng(0)
    clean_labels = rng.integers(0, class_count, row_count)
    logits = (
        rng.normal(size=(row_count, class_count)) + separation * np.eye(class_count)[clean_labels]
    )
    is_noisy = rng.random(row_count) < 0.05
    labels = (clean_labels + is_noisy * rng.integers(1, class_count, row_count)) % class_count
    return labels, softmax(logits, axis=1), is_noisy


def count_flagged_by_loop(labels, probabilities):
    classes = range(probabilities.shape[1])
    thresholds = [probabilities[labels == k, k].mean() - 1e-6 for k in classes]
    totals, disagreements = np.zeros((2, len(classes)))
    clear_count = 0
    for label, row in zip(labels, probabilities, strict=True):
        clear_count += row.max() >= 3 * row[label]
        if confident := [k for k in classes if row[k] >= thresholds[k]]:
            totals[label] += 1
            disagreements[label] += (
                max(confident, key=row.__getitem__) != label and row[label] < row.max()
            )
    calibrated = np.bincount(labels) @ (disagreements / totals)
    return round(max(disagreements.sum(), min(calibrated, clear_count)))


@pytest.mark.parametrize(("class_count", "separation"), [(2, 0.5), (2, 2), (5, 1.5), (40, 4)])
def test_flagged_count_matches_a_row_by_row_implementation(class_count, separation):
    labels, probabilities, _ = simulate_noise(class_count, separation, 2000)
    expected = count_flagged_by_loop(labels, probabilities)
    assert rank_issues(labels, probabilities).flagged_count == expected


# The last column is the F1 of cleanlab 2.9.0's filter.find_label_issues on the same input.
@pytest.mark.parametrize(
    ("class_count", "separation", "cleanlab_f1"),
    [(2, 2, 0.727), (10, 2, 0.393), (10, 3, 0.792), (50, 5, 0.880)],
)
def test_f1_on_planted_noise_is_at_least_cleanlabs(class_count, separation, cleanlab_f1):
    labels, probabilities, is_noisy = simulate_noise(class_count, separation)
    suspects = rank_issues(labels, probabilities)
    flagged = suspects.row_indices[: suspects.flagged_count]
    assert 2 * is_noisy[flagged].sum() / (len(flagged) + is_noisy.sum()) >= cleanlab_f1


def test_rows_are_ranked_by_margin():
    labels, probabilities, _ = simulate_noise(50, 3)
    margins = probabilities[np.arange(len(labels)), labels] - probabilities.max(axis=1)
    suspects = rank_issues(labels, np.asfortranarray(probabilities))
    np.testing.assert_array_equal(suspects.row_indices, np.argsort(margins)[: (margins < 0).sum()])
    np.testing.assert_array_equal(suspects.margins, margins[suspects.row_indices])
    np.testing.assert_array_equal(
        suspects.suggested_classes, probabilities.argmax(axis=1)[suspects.row_indices]
    )


def test_integer_weights_equal_repeated_rows():
    labels, probabilities, _ = simulate_noise(4, 2.5)
    weights = np.random.default_rng(1).integers(0, 4, len(labels))
    source = np.repeat(np.arange(len(labels)), weights)
    weighted = rank_issues(labels, probabilities, weights * 0.5)
    repeated = rank_issues(labels[source], probabilities[source])
    expected = set(source[repeated.row_indices[: repeated.flagged_count]])
    # The estimate may end within the copies of one row.
    assert len(set(weighted.row_indices[: weighted.flagged_count]) ^ expected) <= 1


def test_a_model_that_agrees_with_every_label_flags_none():
    suspects = rank_issues(np.array([0, 1, 1]), np.array([[1, 0, 0], [0.5, 0.5, 0], [0, 1, 0]]))
    assert (suspects.flagged_count, len(suspects.row_indices)) == (0, 0)
