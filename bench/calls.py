"""Every other call and view, at three sizes.

Each run starts from new objects, which are built before the timer starts, so that no result is
served from a cache.
"""

import pickle
import tempfile
from collections.abc import Iterator
from functools import partial
from operator import attrgetter, methodcaller
from pathlib import Path

from sklearn.naive_bayes import GaussianNB

import cmwidget as cmw
from bench import call_inputs as inputs
from bench.drawing import render_png
from bench.harness import Job, time_call
from cmwidget import exercises
from cmwidget.plot import png as widget_png
from tests.widget.frontend import FakeFrontend

#: The row count and the class count: small, usual, and ten times that.
SIZES = ((1000, 3), (100_000, 10), (1_000_000, 100))
HEADER = (
    f"| Job | {' | '.join(f'{n:,} rows, {k} classes' for n, k in SIZES)} |\n|---|---:|---:|---:|"
)
RUN_COUNT = 3
#: A call is not repeated after its runs at one size have taken this long.
MAX_TOTAL_SECONDS = 2
MACRO_F1_ACTIONS = {"set_metric": {"key": "f1"}, "set_average": {"average": "macro"}}
SELECTION_ACTIONS = {"set_selection": {"cells": [[0, 1]]}}
ERROR_ACTIONS = {"set_error_listing": {"is_shown": True}}


def connect_widget(build, **fields_by_action):
    """Return a factory of widgets with a connected front end, which has sent the given actions."""

    def build_frontend(frame):
        frontend = FakeFrontend(build(frame).widget())
        send_actions(**fields_by_action)(frontend)
        return frontend

    return build_frontend


def send_actions(**fields_by_action):
    def send_request(frontend):
        if actions := [{"type": name, **fields} for name, fields in fields_by_action.items()]:
            frontend.sequence += len(actions)
            error_message = frontend.send_request(actions, frontend.sequence)
            assert error_message is None, error_message

    return send_request


def display_widget(source, factory_name="widget"):
    widget_png._canvases.clear()
    getattr(source, factory_name)()._repr_mimebundle_()


def render_plot(source, *arguments):
    render_png(partial(source.plot, *arguments))


def save_page(save, **options):
    with tempfile.TemporaryDirectory() as directory:
        save(Path(directory) / "page.html", **options)


def export_report(matrix):
    report = matrix.report()
    return report.to_markdown(), report.to_latex(), report.to_dict()


def cross_validate(frame):
    features = frame[["age", "score"]]
    cmw.ConfusionMatrix.from_cross_validation(GaussianNB(), features, frame.is_first).by_fold()


def diagnose_answer(matrix):
    exercises.value(matrix, "precision").check(matrix.score("recall"))._repr_html_()


def draw_variant(matrix):
    def build_exercise(draw):
        counts = draw.counts(min(len(matrix.labels), 10))
        return exercises.value(cmw.ConfusionMatrix(counts, pos_label=0), "f1")

    exercises.variant("s001", "a course secret", build_exercise)


#: For each function of the data frame, the calls on its result by name.
CALLS_BY_FACTORY = {
    lambda frame: frame: {
        "`explore`, displayed": lambda frame: display_widget(inputs.build_matrix(frame)),
        "`compare` and McNemar": lambda frame: inputs.build_comparison(frame).p_value,
        "`from_cross_validation`, naive Bayes, 2 classes": cross_validate,
    },
    inputs.build_matrix: {
        "`explain`": lambda cm: repr(cm.explain("mcc")),
        "`interval`, MCC": methodcaller("interval", "mcc"),
        "`score` with `labels`": methodcaller("score", "f1", average="macro", labels=[0, 1]),
        "`score`, MAE": methodcaller("score", "mae"),
        "`report` with intervals": lambda cm: str(cm.report(intervals=True)),
        "`report` to Markdown, LaTeX and a dict": export_report,
        "`plot`": lambda cm: render_plot(cm, "recall"),
        "`most_confused`": methodcaller("most_confused"),
        "`samples`": methodcaller("samples", 0, 1),
        "`merge_classes`": methodcaller("merge_classes", {"low": [0, 1]}),
        "`+`": lambda cm: cm + cm,
        "`to_frame`": methodcaller("to_frame"),
        "Pickle and load": lambda cm: pickle.loads(pickle.dumps(cm)),
        "`at_prevalence`": methodcaller("at_prevalence", 0.01),
        "Prevalence view, displayed": partial(display_widget, factory_name="prevalence_widget"),
        "`apply_corrections`": methodcaller("apply_corrections", {17: 0}, exclude=[90]),
        "`find_slices`": methodcaller("find_slices", "accuracy", columns=["site", "age", "topic"]),
        "`find_cell_features`": methodcaller("find_cell_features", 0, 1),
        "`by_group`, 10 groups": methodcaller("by_group", "site"),
        "`by_group`, two columns with bins": methodcaller(
            "by_group", ["site", "age"], bins={"age": 4}
        ),
        "Diagnose an incorrect answer": diagnose_answer,
        "Draw a student's variant": draw_variant,
    },
    inputs.build_lazy_matrix: {
        "`find_slices`, lazy Polars": methodcaller(
            "find_slices", "accuracy", columns=["site", "age", "topic"]
        ),
    },
    inputs.build_scored_matrix: {
        "`find_errors`": methodcaller("find_errors"),
        "`find_label_issues`": methodcaller("find_label_issues"),
        "`compute_calibration`": lambda cm: repr(cm.compute_calibration()),
        "Calibration view, displayed": lambda cm: display_widget(cm.compute_calibration()),
        "`compute_top_k_accuracy`": methodcaller("compute_top_k_accuracy", 2),
        "`compute_roc_auc`": methodcaller("compute_roc_auc", average="macro"),
        "`compute_average_precision`": methodcaller("compute_average_precision", average="macro"),
        "`filter_by_confidence`": methodcaller("filter_by_confidence", 0.1),
        "`compute_risk_coverage`": methodcaller("compute_risk_coverage"),
        "Abstention view, displayed": partial(display_widget, factory_name="abstention_widget"),
        "`save_report`": lambda cm: save_page(cm.save_report),
    },
    inputs.build_clustered_matrix: {
        "Clustered interval, macro F1": methodcaller("interval", "f1", average="macro"),
        "Clustered `report` with intervals": lambda cm: str(cm.report(intervals=True)),
    },
    inputs.build_hierarchical_matrix: {
        "`collapse_hierarchy`": methodcaller("collapse_hierarchy"),
        "Hierarchy view, displayed": display_widget,
    },
    connect_widget(inputs.build_matrix): {
        "A page of rows": send_actions(**SELECTION_ACTIONS),
        "A page of all errors": send_actions(**ERROR_ACTIONS),
        "Another class and an average": send_actions(
            set_positive_class={"class_index": 1}, **MACRO_F1_ACTIONS
        ),
        "Order by similarity": send_actions(set_order={"order": "similarity"}),
        "The widget's `plot`": lambda frontend: render_plot(frontend.widget),
        "`save_html`": lambda frontend: save_page(frontend.widget.save_html),
        "`save_html`, 3 samples per cell": lambda frontend: save_page(
            frontend.widget.save_html, sample_count=3
        ),
    },
    connect_widget(inputs.build_matrix, **ERROR_ACTIONS): {
        "Search all errors": send_actions(set_sample_search={"text": "lost bill"}),
        "Open a sample": send_actions(set_open_sample={"position": 0}),
    },
    connect_widget(inputs.build_image_matrix): {
        "A page of images": send_actions(**SELECTION_ACTIONS)
    },
    inputs.build_groups: {
        "`compute_gaps` with intervals": lambda groups: groups.compute_gaps("fpr").to_frame(),
        "`Groups.to_frame`": methodcaller("to_frame", ["recall", "fpr"]),
        "Groups view, displayed": display_widget,
    },
    connect_widget(inputs.build_groups): {
        "Groups view, to macro F1": send_actions(**MACRO_F1_ACTIONS)
    },
    inputs.build_comparison: {
        "Paired interval, macro F1": methodcaller("interval", "f1", average="macro"),
        "Comparison view, displayed": display_widget,
    },
    connect_widget(inputs.build_comparison): {
        "Comparison view, to the broken samples": send_actions(
            set_compared_samples={"showing": "broken", "cells": []}
        ),
    },
    inputs.build_three_models: {
        "`rank_models`, 3 models": lambda models: repr(models.rank_models("f1", average="macro")),
        "`find_common_errors`": methodcaller("find_common_errors"),
        "Comparison view of 3 models, displayed": display_widget,
    },
    inputs.build_sweep: {
        "`sweep.at`": methodcaller("at", 0.5),
        "`sweep.curve`": methodcaller("curve", "mcc"),
        "`average_precision`": attrgetter("average_precision"),
        "`compute_auc_interval`": methodcaller("compute_auc_interval"),
        "`best_threshold`": methodcaller("best_threshold", "f1"),
        "`best_threshold_range`": methodcaller("best_threshold_range", "f1"),
        "`sweep.plot`": lambda sweep: render_plot(sweep, "roc"),
        "`sweep.by_group`": methodcaller("by_group", "site"),
        "Threshold view, displayed": display_widget,
    },
    inputs.build_sweep_groups: {"Threshold view by group, displayed": display_widget},
    inputs.get_masks: {
        "`from_masks`, a row per pixel": lambda masks: cmw.ConfusionMatrix.from_masks(*masks),
    },
    lambda frame: cmw.ConfusionMatrix.from_masks(*inputs.get_masks(frame)): {
        "Segmentation view, displayed": display_widget,
    },
    inputs.get_tag_sequences: {
        f"`from_sequences`, {level}s": lambda tags, level=level: cmw.ConfusionMatrix.from_sequences(
            *tags, level=level
        )
        for level in ("token", "span")
    },
    inputs.build_multilabel_matrix: {
        "Multilabel `report`, a row per label": lambda matrix: str(matrix.report()),
        "Multilabel `interval`, macro F1": methodcaller("interval", "f1", average="macro"),
        "Multilabel `most_confused`": methodcaller("most_confused"),
        "Multilabel `find_best_thresholds`": methodcaller("find_best_thresholds"),
        "Multilabel `plot`": render_plot,
        "Multilabel view, displayed": display_widget,
    },
}


def time_at_size(build, call, size):
    timings = []
    while len(timings) < RUN_COUNT and sum(timings) < MAX_TOTAL_SECONDS:
        timings.append(time_call(partial(call, build(inputs.generate_frame(*size)))))
    return min(timings)


def time_at_each_size(build, call):
    return [time_at_size(build, call, size) for size in SIZES]


def generate_jobs() -> Iterator[Job]:
    for build, calls in CALLS_BY_FACTORY.items():
        for name, call in calls.items():
            yield Job(name, partial(time_at_each_size, build, call))
