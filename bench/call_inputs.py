"""The objects that ``bench.calls`` times its calls on, each built from one data frame."""

from functools import cache

import numpy as np
import pandas as pd
import polars as pl

import cmwidget as cmw
from bench.core import generate_labels

from_predictions = cmw.ConfusionMatrix.from_predictions
#: Masks, sequences and label sets have these many of the frame's rows in each sample.
MASK_SHAPE, SEQUENCE_LENGTH, LABEL_SET_SIZE = (25, 20), 20, 4


@cache
def generate_frame(row_count, class_count):
    rng, (actual, new) = np.random.default_rng(1), generate_labels(row_count, class_count)
    topics = [f"{a} {b}" for a in ("late", "lost", "wrong") for b in ("parcel", "bill", "refund")]
    columns = {
        "actual": actual,
        "new": new,
        "old": np.where(
            rng.random(row_count) < 0.9, new, rng.integers(class_count, size=row_count)
        ),
        "oldest": np.where(rng.random(row_count) < 0.7, new, 0),
        "site": rng.integers(10, size=row_count),
        "age": rng.normal(50, 15, row_count),
        "topic": rng.choice(topics, row_count),
        "patient": rng.integers(row_count // 20, size=row_count),
        "is_first": actual == 0,
        "score": rng.normal(2 * (actual == 0)),
    }
    return pd.DataFrame(columns)


@cache
def generate_probabilities(row_count, class_count):
    probabilities = np.random.default_rng(2).random((row_count, class_count), np.float32)
    probabilities **= 8
    probabilities[np.arange(row_count), generate_frame(row_count, class_count).new] += 2
    probabilities /= probabilities.sum(axis=1, keepdims=True)
    return probabilities


def get_class_count(frame):
    return int(frame.actual.max()) + 1


def build_matrix(frame, **options):
    return from_predictions("actual", "new", data=frame, pos_label=0, **options)


def build_lazy_matrix(frame):
    return build_matrix(pl.from_pandas(frame).lazy())


def build_scored_matrix(frame):
    return build_matrix(frame, y_score=generate_probabilities(len(frame), get_class_count(frame)))


def build_clustered_matrix(frame):
    return build_matrix(frame, cluster="patient")


def build_hierarchical_matrix(frame):
    labels = range(get_class_count(frame))
    return build_matrix(frame, hierarchy={"even": labels[::2], "odd": labels[1::2]})


def build_image_matrix(frame):
    image = np.random.default_rng(0).integers(256, size=(32, 32, 3), dtype=np.uint8)
    return build_matrix(frame, images=np.broadcast_to(image, (len(frame), *image.shape)))


def build_groups(frame):
    return build_matrix(frame).by_group("site")


def build_comparison(frame, model_names=("old", "new")):
    return cmw.compare("actual", {name: name for name in model_names}, data=frame)


def build_three_models(frame):
    return build_comparison(frame, ("oldest", "old", "new"))


def build_sweep(frame):
    return cmw.ThresholdSweep("is_first", "score", data=frame)


def build_sweep_groups(frame):
    return build_sweep(frame).by_group("site")


def get_masks(frame):
    return [frame[name].to_numpy().reshape(-1, *MASK_SHAPE) for name in ("actual", "new")]


def get_tag_sequences(frame):
    types = range(get_class_count(frame) // 2)
    tags = np.array(["O", *(f"{prefix}-T{index}" for index in types for prefix in "BI")])
    return [tags[frame[name]].reshape(-1, SEQUENCE_LENGTH).tolist() for name in ("actual", "new")]


def get_multilabel_arrays(frame):
    """Return an indicator matrix, and a score for each of its entries."""
    labels = frame.actual.to_numpy().reshape(-1, LABEL_SET_SIZE)
    y_true = np.zeros((len(labels), get_class_count(frame)), bool)
    np.put_along_axis(y_true, labels, True, axis=1)
    y_score = 0.55 * np.random.default_rng(3).random(y_true.shape, np.float32) ** 3
    y_score[y_true] += 0.44
    return y_true, y_score


def build_multilabel_matrix(frame):
    y_true, y_score = get_multilabel_arrays(frame)
    return cmw.MultilabelMatrix.from_predictions(y_true, y_score=y_score)
