import hmac

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cmwidget import ConfusionMatrix, exercises


def draw_counts(student, secret="secret", **options):
    return exercises.variant(student, secret, lambda draw: draw.counts(), **options)


def make_f1_question(draw):
    return exercises.value(ConfusionMatrix(draw.counts(), [0, 1]), "f1")


def test_draw_matches_hmac_sha256():
    key = hmac.digest(b"secret", b'["cmwidget variant 1", "s1", "", 0]', "sha256")
    digests = [int(hmac.new(key, b"%d" % i, "sha256").hexdigest(), 16) for i in (1, 2, 3, 4)]
    expected = [
        [20 + digests[0] % 71, 2 + digests[1] % 39],
        [2 + digests[2] % 39, 20 + digests[3] % 71],
    ]
    assert draw_counts("s001") == expected


def test_rejected_draws_are_stable():
    # If a change to the distractors alters these totals, it alters the numbers of existing courses.
    totals = [
        exercises.variant(n, "secret", make_f1_question).displayed_matrix.total for n in range(8)
    ]
    assert totals == [141, 133, 137, 134, 185, 115, 131, 151]


@pytest.mark.parametrize(
    ("spelling", "other_spelling"),
    [("s001", " S001\n"), ("s001", "s 1"), ("007", 7), ("7", 7.0), ("s1", "\ufeffｓ１")],
)
def test_equivalent_ids_draw_equal_numbers(spelling, other_spelling):
    assert draw_counts(spelling) == draw_counts(other_spelling)


def test_draw_depends_on_student_secret_and_topic():
    tables = [
        draw_counts("s10"),
        draw_counts("s100"),
        draw_counts("s10", "other"),
        draw_counts("s10", topic="quiz"),
    ]
    assert len({str(x) for x in tables}) == 4


@pytest.mark.parametrize("student", ["", " ", None, float("nan"), "1.23E+08", ...])
def test_invalid_id_is_rejected(student):
    with pytest.raises((TypeError, ValueError), match="id"):
        draw_counts(student)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.integers(0, 10**9), st.integers(2, 4))
def test_no_distractor_is_within_tolerance(student, digits):
    question = exercises.variant(student, "secret", make_f1_question)
    (tn, fp), (fn, tp) = question.displayed_matrix.counts.tolist()
    p, r = tp / (tp + fp), tp / (tp + fn)
    f1, total = 2 * p * r / (p + r), tp + fp + fn + tn
    assert question.check(round(f1, digits)).correct
    for distractor in (p, r, (p + r) / 2, 1 - f1, 2 * tn / (2 * tn + fp + fn), (tp + tn) / total):
        assert abs(round(distractor, digits) - f1) > question.tolerance


def test_exhausted_attempts_report_the_rejection_reason():
    with pytest.raises(ValueError, match=r"None of 2,000 draws.*“Columns”"):
        exercises.variant(1, "secret", lambda _: exercises.number("N?", 3, mistakes={3: "Columns"}))
    assert exercises.number("N?", 3, mistakes={3: "Columns"}).check(3).correct
