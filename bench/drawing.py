"""Drawing, and building the widget."""

from collections.abc import Iterator
from functools import partial
from io import BytesIO
from itertools import count

import numpy as np
from matplotlib.figure import Figure
from PIL import Image
from sklearn.metrics import ConfusionMatrixDisplay

from bench.core import generate_labels
from bench.harness import Job, compare_timings
from cmwidget import ConfusionMatrix

ROUND_COUNT = 6


def generate_counts(class_count):
    return ConfusionMatrix.from_predictions(
        *generate_labels(max(2000, 50 * class_count), class_count)
    ).counts


def render_png(draw, size=(6.4, 4.8), dpi=100):
    figure = Figure(size, dpi)
    draw(ax=figure.add_subplot())
    figure.savefig(buffer := BytesIO(), format="png")
    return Image.open(buffer).size


def time_static_plot(class_count, target, metric=None):
    counts = generate_counts(class_count)
    display = partial(ConfusionMatrixDisplay(counts).plot, include_values=class_count < 1000)
    return compare_timings(
        lambda: render_png(partial(ConfusionMatrix(counts).plot, metric)),
        "ConfusionMatrixDisplay" if class_count < 1000 else "ConfusionMatrixDisplay, no values",
        lambda: render_png(display),
        target,
        np.testing.assert_equal,
        ROUND_COUNT if class_count < 100 else 2,
    )


def time_widget_build(target, *, is_displayed):
    """Each build gets new labels, so that none reuses a cached image."""
    counts, label_offsets = generate_counts(10), count(10)

    def build_widget():
        first_label = next(label_offsets) % 80 + 10
        widget = ConfusionMatrix(counts, range(first_label, first_label + 10)).widget()
        if is_displayed:
            widget._repr_mimebundle_()
        widget.close()

    # The widget's picture is 470 CSS pixels square, at two pixels to each.
    display = partial(render_png, ConfusionMatrixDisplay(counts).plot, (470 / 96, 470 / 96), 192)
    return compare_timings(
        build_widget, "ConfusionMatrixDisplay", display, target, lambda *results: None, ROUND_COUNT
    )


def generate_jobs() -> Iterator[Job]:
    for class_count, target in {2: 2, 10: 3, 30: 5, 100: 70, 1000: 40}.items():
        yield Job(
            f"Draw {class_count:,} classes to PNG", partial(time_static_plot, class_count, target)
        )
    yield Job(
        "Draw 10 classes with accuracy highlighted", partial(time_static_plot, 10, None, "accuracy")
    )
    yield Job("Build the widget, 10 classes", partial(time_widget_build, None, is_displayed=False))
    yield Job(
        "Build and display the widget, 10 classes", partial(time_widget_build, 2, is_displayed=True)
    )
