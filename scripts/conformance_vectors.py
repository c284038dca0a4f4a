"""Write Python's results to ``build/conformance.json``, for the front end's tests to reproduce."""

import json
from pathlib import Path

import numpy as np
from matplotlib.colors import Normalize

import cmwidget as cmw
from cmwidget._formatting import format_count, format_percent, format_value
from cmwidget.metrics import ALL, FN, FP, TN, TP, Mean, Metric, Sum, cost, sqrt
from cmwidget.metrics.catalog import BUILTIN_METRICS
from cmwidget.plot import colors
from cmwidget.plot.heatmap import fit_value_labels
from cmwidget.plot.icon_array import count_icons
from cmwidget.plot.png import compute_widget_layout
from cmwidget.stats.binomial import find_proportion
from cmwidget.widget.metric_definitions import get_metric_key, has_averages
from cmwidget.widget.panels.counts import serialize_cells
from cmwidget.widget.panels.heatmap import HeatmapPanel
from tests.widget.frontend import get_payloads

OUTPUT_PATH = Path(__file__).resolve().parents[1] / "build" / "conformance.json"
CUSTOM_METRICS = [
    cost(fp=1, fn=10, tp=-0.5),
    Metric("alerts per catch", (TP + FP) / TP, higher_is_better=False),
    Metric("net benefit", TP / ALL - 0.25 * FP / ALL),
    Metric("root of margin", sqrt(TP - FP)),
    Metric("halved", (TP + TN) / 2),
    Metric("pooled negatives", Sum(TN) / ALL),
    Metric("filled mean", Mean(TP / (TP + FP), fill=0)),
    Metric("infinite gap", TP / FP - TN / FN),
]
RNG = np.random.default_rng(0)
MATRICES = [
    cmw.ConfusionMatrix([[11, 3], [2, 9]], ["cat", "not cat"]),
    cmw.ConfusionMatrix([[0, 3], [0, 0]]),
    cmw.ConfusionMatrix([[7, 0], [0, 2]]),
    cmw.ConfusionMatrix([[0, 0], [0, 0]]),
    cmw.ConfusionMatrix([[5]]),
    cmw.ConfusionMatrix([[0.25, 1e-4], [12.3456, 9000]]),
    cmw.ConfusionMatrix([[11, 1, 2], [2, 9, 3], [1, 1, 8]], ["cat", "dog", "$&"]),
    cmw.ConfusionMatrix([[4, 0, 0, 1], [2, 0, 0, 0], [0, 0, 0, 0], [0, 0, 0, 0]], [1, 2, 5, 3]),
    cmw.ConfusionMatrix([[4, 0, 0], [2, 0, 0], [1, 0, 0]]),
    cmw.ConfusionMatrix(RNG.integers(0, 10**6, (4, 4))),
    cmw.ConfusionMatrix(RNG.random((5, 5)) * (RNG.random((5, 5)) < 0.6)),
    cmw.ConfusionMatrix([[80, 4, 2], [3, 20, 5], [6, 1, 10]], ["O", "PER", "LOC"], background="O"),
    cmw.ConfusionMatrix([[9, 1], [2, 0]], background=0),
    cmw.ConfusionMatrix([[5, 1, 0, 0], [1, 0, 0, 2], [0] * 4, [3, 1, 0, 0]], background=[0, 1]),
    cmw.ConfusionMatrix(
        [[9, 0, 1, 0], [0, 6, 3, 1], [2, 4, 7, 0], [0, 0, 2, 5]],
        [1.2, 2.2, 3, 7],
        hierarchy={"odd": [3, 7], "fraction": {"low": [1.2], "high": [2.2]}},
    ),
]


def serialize_number(value):
    """JavaScript's ``Number`` parses this text, infinity and NaN included."""
    return repr(float(value)).replace("inf", "Infinity")


def build_format_vectors():
    numbers = [0, 1, 0.9996, 1.0004, 0.0625, 0.125, 0.005, 0.015, 0.995, 100.25, 99.9996, 2.5e-11]
    numbers += [1e-13, 1e-3, 1e21, 123456789.5, 0.1 + 0.2, 1 - 1e-16, np.inf, np.nan]
    numbers += (10.0 ** RNG.uniform(-14, 14, 400)).tolist() + (np.arange(400) / 16 / 25).tolist()
    return [
        {
            "number": serialize_number(number),
            "value": format_value(number),
            "count": format_count(number),
            "percent": format_percent(number) if 0 <= number <= 1 else None,
        }
        for number in (*numbers, *(-number for number in numbers))
    ]


def serialize_explanation(matrix, metric, class_index, average):
    scope = {"average": average} if average else {"pos_label": matrix.labels[class_index]}
    explanation = matrix.explain(metric, **scope)
    coefficients, table = explanation.coefficients, matrix.count_table
    is_binomial = table.cells.has_integer_counts and find_proportion(table, explanation.query.expr)
    # The page leaves these intervals to Python.
    is_binomial = is_binomial and not (coefficients.selection or coefficients.numerator_region)
    interval = matrix.interval(metric, **scope) if is_binomial else None
    indices = np.arange(table.class_count)
    numerator, denominator = (
        None if part is None else part.ravel().tolist()
        for part in explanation.compute_cell_values(indices, indices)
    )
    has_terms = coefficients.numerator_region and "·" in explanation.arithmetic
    return {
        "key": get_metric_key(metric),
        "classIndex": class_index,
        "average": average,
        "value": serialize_number(explanation.value),
        "valueText": explanation.calculation.rpartition(" = ")[2],
        "title": explanation.title,
        "sentence": None if explanation.reason else explanation.sentence,
        "reason": explanation.reason,
        "note": explanation.note,
        "isExact": coefficients.is_exact,
        "cells": {
            "numerator": numerator,
            "denominator": denominator,
            "excluded": explanation.excluded_cells.ravel().tolist(),
        },
        "terms": explanation.arithmetic.partition("/")[0].strip("()") if has_terms else None,
        "highlightClass": explanation.highlight_class_index if not average else None,
        "interval": list(interval) if interval and not interval.reason else None,
    }


def build_metric_vectors(matrix):
    costs = np.arange(matrix.counts.size).reshape(matrix.counts.shape) % 4 - 1.5
    custom_metrics = [*CUSTOM_METRICS, Metric("table", cost(costs), higher_is_better=False)]
    payloads = get_payloads(matrix.widget(metrics=custom_metrics))
    metrics = [BUILTIN_METRICS[x["key"]] for x in payloads["metrics"]["catalog"]] + custom_metrics
    scopes = [(index, None) for index in range(len(matrix.labels))]
    averages = [(0, average) for average in ("macro", "weighted", "micro")]
    return {
        "payloads": payloads,
        "explanations": [
            serialize_explanation(matrix, metric, class_index, average)
            for metric in metrics
            for class_index, average in (scopes + averages if has_averages(metric) else scopes)
        ],
    }


def serialize_heatmap(data, style, layout):
    labels = fit_value_labels(data, layout, style)
    texts = np.full(data.shape, "", object)
    if labels is not None:
        texts[labels.mask] = labels.texts
    if style.color_values is None:
        norm = colors.create_norm(data, has_value_labels=labels is not None)
        levels = norm(np.nan_to_num(data.values))
    else:
        levels = Normalize(-1, 1)(style.color_values)
    return {
        "counts": data.counts.ravel().tolist(),
        "columnTotals": None if data.is_binned else data.column_totals.tolist(),
        "labels": [] if labels is None else texts.ravel().tolist(),
        "fontSize": 0 if labels is None else labels.font_size,
        "colors": style.cmap(levels, bytes=True)[..., 1].ravel().tolist(),
    }


def build_heatmap_vectors():
    def create_comparison(class_count):
        y_true = RNG.integers(0, class_count, 6000)
        noise = RNG.integers(0, class_count, (2, 6000))
        first, second = np.where(RNG.random((2, 6000)) < 0.8, y_true, noise)
        return cmw.compare(y_true, {"first": first, "second": second})

    small, medium, large = map(create_comparison, (3, 10, 400))
    widgets = [
        small.widget(),
        small.widget(normalize="all"),
        medium.widget(normalize="true", order="similarity"),
        medium.widget(hide_diagonal=True),
        large.widget(normalize="pred"),
        large.widget(zoom=(7, 300)),
        large.widget(pooled=True, normalize="true"),
    ]
    vectors = []
    for widget in widgets:
        panel, payloads = widget.get_panel(HeatmapPanel), get_payloads(widget)
        heatmaps = panel.build_heatmaps()
        width = panel.get_preferred_width(heatmaps[1][0].shape[0])
        layout = compute_widget_layout(heatmaps[1][0], width)
        del payloads["metrics"]
        expected = [serialize_heatmap(data, style, layout) for data, style in heatmaps]
        vectors.append({"payloads": payloads, "heatmaps": expected})
    return vectors


def build_prevalence_vectors():
    vectors = []
    for test in (MATRICES[0].with_pos_label("cat"), MATRICES[6].with_pos_label("dog")):
        for prevalence in (0, 0.001, 0.0035, 0.07, 0.5, 1):
            matrix = test.at_prevalence(prevalence, total=1000)
            counts = {role: getattr(matrix, role) for role in ("fn", "tp", "fp", "tn")}
            vector = {
                "testCells": serialize_cells(test.count_table),
                "positiveIndex": test.labels.index(test.pos_label),
                "prevalence": prevalence,
                "cells": serialize_cells(matrix.count_table),
                "iconCounts": list(count_icons(counts).items()),
            }
            vectors.append(vector)
    return vectors


if __name__ == "__main__":
    vectors = {
        "formats": build_format_vectors(),
        "metrics": [build_metric_vectors(matrix) for matrix in MATRICES],
        "heatmaps": build_heatmap_vectors(),
        "prevalences": build_prevalence_vectors(),
    }
    OUTPUT_PATH.parent.mkdir(exist_ok=True)
    OUTPUT_PATH.write_text(json.dumps(vectors, allow_nan=False), "utf-8")
