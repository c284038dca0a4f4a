"""Write the stored-data fixtures of one release: its pickles and a generated course.

Run it with that release installed, and with its `grading` extra:

    python scripts/freeze_fixtures.py tests/compatibility/0.1.0

The fixtures of 0.1.0 were written by commit 60ae85f on Python 3.11. Never write them again.
"""

import argparse
import json
import pickle
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import nbformat
import numpy as np

import cmwidget as cmw
from cmwidget.metrics import FN, FP, TP, Mean, Metric, cost, find_metric, sqrt

Y_TRUE = ["cat", "cat", "dog", "dog", "dog", "fox", "fox", "cat"] * 5
Y_PRED = ["cat", "dog", "dog", "dog", "cat", "fox", "cat", "dog"] * 5
Y_PRED_NEW = ["cat", "cat", "dog", "fox", "dog", "fox", "cat", "dog"] * 5
Y_TRUE_MISSING = [None if index % 13 == 2 else label for index, label in enumerate(Y_TRUE)]
WEIGHTS = [0.5 + index % 7 for index in range(40)]
COUNTS = [1 + index % 3 for index in range(40)]
SITES = ["north", "south", None, "south"] * 10
SCORES = (np.arange(40) * 17 % 40 / 40).astype(np.float32)
PROBABILITIES = np.column_stack([SCORES, (1 - SCORES) * 0.75, (1 - SCORES) * 0.25])
STUDENT_IDS = ["s001", "s002"]


def build_objects() -> dict[str, Any]:
    """Return every kind of object that pickles, by file name."""
    from_predictions = cmw.ConfusionMatrix.from_predictions
    models = {"old": Y_PRED, "new": Y_PRED_NEW}
    is_dog = [label == "dog" for label in Y_TRUE]
    plain = from_predictions(Y_TRUE, Y_PRED, pos_label="dog")
    weighted = from_predictions(Y_TRUE, Y_PRED, sample_weight=WEIGHTS, pos_label="cat")
    dropped = from_predictions(Y_TRUE_MISSING, Y_PRED, missing="drop", pos_label="cat")
    scored = from_predictions(Y_TRUE, Y_PRED, y_score=PROBABILITIES)
    table = cmw.ConfusionMatrix(
        [[11, 3], [2, 9]],
        labels=[1, 0],
        display_labels={1: "ill", 0: "well"},
        cell_names={"fp": "false alarm"},
    )
    ordinal = cmw.ConfusionMatrix([[5, 1, 0], [2, 6, 0], [1, 3, 0]], labels=[1, 2, 5])
    custom = Metric("alerts per catch", (TP + FP) / TP, higher_is_better=False)
    composite = Metric("root mean", sqrt(Mean(TP / (TP + FN), weighted=True)), bounds=(0, 1))
    return {
        "matrix_table": table,
        "matrix_plain": plain,
        "matrix_weighted": weighted,
        "matrix_counted": from_predictions(Y_TRUE, Y_PRED, count=COUNTS),
        "matrix_dropped": dropped,
        "matrix_scored": scored,
        "matrix_scored_binary": from_predictions(is_dog, SCORES >= 0.5, y_score=SCORES),
        "matrix_merged": scored.merge_classes({"pet": ["cat", "dog"]}),
        "matrix_rescaled": table.at_prevalence(0.1),
        "sweep_plain": cmw.ThresholdSweep(is_dog, SCORES),
        "sweep_weighted": cmw.ThresholdSweep(is_dog, SCORES, sample_weight=WEIGHTS),
        "sweep_dropped": cmw.ThresholdSweep(
            Y_TRUE_MISSING, PROBABILITIES, pos_label="fox", missing="drop"
        ),
        "groups_scored": scored.by_group(SITES),
        "groups_weighted": weighted.by_group(SITES),
        "groups_dropped": dropped.by_group(SITES),
        "comparison_plain": cmw.compare(Y_TRUE, models),
        "comparison_weighted": cmw.compare(Y_TRUE, models, sample_weight=WEIGHTS),
        "comparison_dropped": cmw.compare(Y_TRUE_MISSING, models, missing="drop"),
        "metric_f1": find_metric("f1"),
        "metric_mcc": find_metric("mcc"),
        "metric_kappa_quadratic": find_metric("kappa_quadratic"),
        "metric_no_information_rate": find_metric("no_information_rate"),
        "metric_cost": cost(fp=1, fn=10),
        "metric_custom": custom,
        "metric_composite": composite,
        "explanation_plain": table.explain("precision"),
        "explanation_weighted": weighted.explain("f1", average="macro"),
        "explanation_dropped": dropped.explain("mcc"),
        "explanation_custom": plain.explain(custom),
        "explanation_ordinal": ordinal.explain("kappa_linear"),
        "explanation_undefined": ordinal.explain("precision", average="macro"),
        "explanation_filled": ordinal.explain("precision", average="macro", zero_division=0),
        "report_plain": plain.report(),
        "report_weighted": weighted.report(["recall", "kappa"], intervals=True, level=0.9),
        "report_dropped": dropped.report(zero_division=0),
        "report_custom": plain.report([custom, "accuracy"]),
        "interval_f1": table.interval("f1"),
        "curve_recall": cmw.ThresholdSweep(is_dog, SCORES).curve("recall"),
        "step_recall": plain.explain("g_mean").steps[0],
    }


def summarize_matrix(matrix: Any) -> dict[str, Any]:
    summary = {
        "counts": matrix.counts.tolist(),
        "labels": list(matrix.labels),
        "display_labels": list(matrix.display_labels),
        "pos_label": matrix.pos_label,
        "dropped": matrix.dropped,
        "macro_f1": f"{matrix.score('f1', average='macro'):.12g}",
        "has_interval": matrix.interval("accuracy").reason is None,
    }
    try:
        cells = [(actual, predicted) for actual in matrix.labels for predicted in matrix.labels]
        return {**summary, "indices": [matrix.indices(*cell).tolist() for cell in cells]}
    except ValueError:
        return summary


def summarize_object(name: str, stored: Any) -> Any:
    """Use an object through its public names, and return results that no release may change."""
    match name.partition("_")[0]:
        case "matrix":
            return summarize_matrix(stored)
        case "sweep":
            areas = f"{stored.roc_auc:.12g} {stored.average_precision:.12g}"
            return [areas, stored.best_threshold("f1"), summarize_matrix(stored.at(0.2))]
        case "groups":
            return [[group, summarize_matrix(matrix)] for group, matrix in stored.items()]
        case "comparison":
            return {
                "matrices": {model: summarize_matrix(x) for model, x in stored.matrices.items()},
                "fixed": stored.fixed.tolist(),
                "broken": stored.broken.tolist(),
                "difference": f"{stored.difference('f1', average='macro'):.12g}",
                "has_interval": stored.interval("accuracy").reason is None,
            }
        case "metric":
            matrix = cmw.ConfusionMatrix([[11, 1, 2], [2, 9, 3], [1, 1, 8]], [1, 2, 5], pos_label=2)
            explanation = matrix.explain(stored)
            return [stored.name, stored.higher_is_better, explanation.formula, repr(explanation)]
        case "explanation":
            steps = [repr(step) for step in stored.steps]
            return [repr(stored), stored.formula, stored.reason, stored._repr_latex_(), steps]
        case "report":
            frame = stored.to_frame()
            values = frame[[x for x in frame if not x.endswith(("_low", "_high"))]]
            return [list(frame.columns), values.to_csv(float_format="%.12g", lineterminator="\n")]
        case "interval":
            return [*stored, stored.method, stored.reason]
        case "curve":
            return [[str(x) for x in stored.thresholds], stored.values.tolist()]
        case _:
            return [repr(stored), stored.formula, stored.numerator_cells.tolist()]


def write_pickles(output_directory: Path) -> None:
    output_directory.mkdir(parents=True)
    summaries = {}
    for name, stored in build_objects().items():
        # An object that was displayed first also stores its caches.
        (output_directory / f"{name}.pickle").write_bytes(pickle.dumps(stored))
        summaries[name] = summarize_object(name, stored)
        if name.startswith(("metric", "explanation", "report")):
            repr(stored)
            (output_directory / f"{name}.displayed.pickle").write_bytes(pickle.dumps(stored))
    lines = (f"{json.dumps(name)}: {json.dumps(summary)}" for name, summary in summaries.items())
    (output_directory / "expected.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


def write_course(output_directory: Path) -> None:
    """Generate a course, and submit one solved handout and one untouched handout."""
    output_directory.mkdir(parents=True)
    source = shutil.copy(Path(cmw.__file__).parents[1] / "coursework/metrics.md", output_directory)
    (output_directory / "secret.txt").write_text("the fixture's secret\n")
    with TemporaryDirectory() as temporary_directory:
        roster = Path(temporary_directory, "roster.csv")
        roster.write_text("\n".join(["id", *STUDENT_IDS]))
        command = [sys.executable, "-m", "cmwidget.coursework", source, roster, output_directory]
        subprocess.run(command, check=True)
    for student_id in STUDENT_IDS:
        path = Path(student_id, "metrics/metrics.ipynb")
        notebook = nbformat.read(output_directory / "handouts" / path, 4)
        solution = nbformat.read(output_directory / "solutions" / path, 4)
        for cell, solved_cell in zip(notebook.cells, solution.cells, strict=True):
            if student_id == STUDENT_IDS[0] and cell.id.startswith("answer-"):
                cell.source = solved_cell.source
        (output_directory / "submitted" / path).parent.mkdir(parents=True)
        nbformat.write(notebook, output_directory / "submitted" / path)
    shutil.rmtree(output_directory / "solutions")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output_directory", type=Path, help="a directory that does not exist yet")
    arguments = parser.parse_args()
    write_pickles(arguments.output_directory / "pickles")
    write_course(arguments.output_directory / "course")
