"""A task is inferred only if the inputs fit no other."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from PIL import Image
from scipy.sparse import csr_array

from cmwidget.inputs.task_detection import detect_task

INDICATORS = np.array([[1, 1, 0], [0, 0, 1]])
ONE_HOT = np.eye(3, dtype=int)
LABEL_LISTS = [["a"], [], ["a", "b"]]


@pytest.mark.parametrize(
    ("y_true", "y_pred", "expected"),
    [
        ([0, 1], np.array([0, 1]), "multiclass"),
        ([], [], "multiclass"),
        ("actual", "predicted", "multiclass"),
        (pl.Series(["a"]), pa.array(["a"]), "multiclass"),
        ([[0], [1]], [[1], [1]], "multiclass"),
        (pd.DataFrame({"y": [0]}), np.zeros((1, 1)), "multiclass"),
        (ONE_HOT, [0, 1, 2], "multiclass"),
        (INDICATORS, INDICATORS.tolist(), "multilabel"),
        (csr_array(INDICATORS), pd.DataFrame(INDICATORS), "multilabel"),
        ([{1, 2}, {0, 1}], [{1, 2}, {0, 2}], "multilabel"),
        (pa.array(LABEL_LISTS), LABEL_LISTS[::-1], "multilabel"),
        (LABEL_LISTS, ONE_HOT, "multilabel"),
        (np.zeros((2, 5, 5)), np.zeros((2, 5, 5)), "segmentation"),
        ([Image.new("L", (3, 3))], [ONE_HOT], "segmentation"),
        (Image.new("L", (3, 3)), Image.new("L", (3, 3)), "segmentation"),
        ([["N", "V", "N"], ["N"]], [["N", "V", "V"], ["N"]], "tokens"),
    ],
)
def test_unambiguous_input(y_true, y_pred, expected):
    assert detect_task(y_true, y_pred).task == expected


@pytest.mark.parametrize(
    ("y_true", "y_pred", "tasks"),
    [
        (ONE_HOT, ONE_HOT, ["multiclass", "multilabel"]),
        (ONE_HOT, ONE_HOT * 0.9, ["segmentation", "multiclass"]),
        (ONE_HOT * 2, ONE_HOT, ["segmentation", "tokens"]),
        (np.ones((64, 48)), np.ones((64, 48)), ["segmentation", "multilabel"]),
        ([["B-x", "O"]], [["O", "O"]], ["spans", "tokens"]),
        (LABEL_LISTS, LABEL_LISTS, ["multilabel", "tokens"]),
    ],
)
def test_ambiguous_input_names_the_tasks(y_true, y_pred, tasks):
    for task in tasks:
        with pytest.raises(ValueError, match=f'task="{task}"'):
            detect_task(y_true, y_pred)
        assert detect_task(y_true, y_pred, task=task).task == task


def test_scores_without_predictions():
    assert detect_task(ONE_HOT, y_score=np.full((3, 3), 1 / 3)).task == "multiclass"
    assert detect_task(INDICATORS, y_score=INDICATORS * 0.9).task == "multilabel"
    with pytest.raises(ValueError, match="task="):
        detect_task(ONE_HOT, y_score=np.full((3, 3), 0.9))


def test_detection_reads_one_mask_and_loses_none():
    masks = iter([ONE_HOT] * 3)
    detected = detect_task(masks, iter([ONE_HOT] * 3))
    assert masks.__length_hint__() == 2
    assert len(list(detected.y_true)) == len(list(detected.y_pred)) == 3


def test_unknown_task_is_rejected():
    with pytest.raises(ValueError, match="task='ner'"):
        detect_task([0], [0], task="ner")
