"""From an input to its result, in JupyterLab.

The page's own clock runs from the input event until the result is in the page and laid out. Each
figure is a median. The peer is scikit-learn's display under ipympl, with a handler that moves one
rectangle to the clicked cell.
"""

import atexit
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from functools import cache, partial
from statistics import median

from bench.harness import Job, Result
from tests.browser.hosts import launch_chromium, open_jupyter
from tests.browser.views import get_point

SAMPLE_COUNT, WARMUP_COUNT = 11, 2
VIEWPORT = {"width": 1400, "height": 1000}
SETUP_CODE = """
import numpy as np, cmwidget as cmw, matplotlib.pyplot as plt
from sklearn.metrics import ConfusionMatrixDisplay
rng = np.random.default_rng(0)
def generate_labels(class_count):
    y = rng.integers(class_count, size=50_000)
    return y, np.where(rng.random(len(y)) < 0.8, y, rng.integers(class_count, size=len(y)))
"""
PEER_CODE = """%matplotlib widget
plt.close("all")
with plt.ioff():
    ax = ConfusionMatrixDisplay.from_predictions(*generate_labels({class_count})).ax_
marker = ax.add_patch(plt.Rectangle((-0.5, -0.5), 1, 1, fill=False, color="red", linewidth=3))
def move_marker(event):
    marker.set_xy((round(event.xdata) - 0.5, round(event.ydata) - 0.5))
    ax.figure.canvas.draw_idle()
ax.figure.canvas.mpl_connect("button_press_event", move_marker)
ax.figure.canvas"""
#: The timer stops when the view changes and ``condition`` holds or, without one, at a canvas draw.
START_TIMER = """(view, [eventType, condition]) => {
  window.elapsed = new Promise((resolve) => window.addEventListener(eventType, ({ timeStamp }) => {
    const stop = () => resolve((view.offsetHeight, performance.now() - timeStamp));
    if (!condition) return void (window.onDraw = stop);
    const isDone = new Function("view", "records", `return ${condition}`);
    const observer = new MutationObserver(
      (records) => isDone(view, records) && (stop(), observer.disconnect()));
    const attributeFilter = condition.includes("data-busy") ? ["data-busy"] : [];
    observer.observe(
      view, { subtree: true, childList: true, characterData: true, attributeFilter });
  }, { once: true, capture: true }));
  const timeout = new Promise((_, reject) => setTimeout(reject, 30_000, "No result within 30 s."));
  window.elapsed = Promise.race([window.elapsed, timeout]);
}"""
OBSERVE_CANVASES = """() => {
  const { drawImage } = CanvasRenderingContext2D.prototype;
  CanvasRenderingContext2D.prototype.drawImage = function (...parameters) {
    drawImage.apply(this, parameters);
    window.onDraw?.();
  };
}"""
#: One synchronous render makes all of an action's changes, so the first mutation follows them all.
IS_RENDERED = "true"
HAS_SAMPLES = "!view.hasAttribute('data-busy') && view.querySelector('.cmw-details')"
#: Only Python's reply changes the table, so any mutation in it is the new first page.
HAS_NEW_ROWS = "records.some(({ target }) => target.parentElement?.closest('.cmw-samples tbody'))"
ERRORS_CODE = """import pandas as pd, polars as pl
P = rng.dirichlet(np.ones(10), 10**6)
topics = rng.choice(["Refund", "Login", "Delivery", "Invoice"], len(P))
data = {frame_type}({{
    "text": [f"{{x}} {{n}}: new ticket" for x, n in zip(topics, rng.permutation(len(P)))],
    "amount": rng.lognormal(size=len(P)),
}})
y = (P.argmax(1) + rng.integers(1, 10, len(P))) % 10
cmw.explore(y, P.argmax(1), y_score=P, data=data)"""


@cache
def get_lab():
    stack = ExitStack()
    atexit.register(stack.close)
    directory = stack.enter_context(tempfile.TemporaryDirectory())
    browser = stack.enter_context(launch_chromium())
    lab = stack.enter_context(open_jupyter(browser, directory, viewport=VIEWPORT))
    lab.run_code(SETUP_CODE)
    lab.page.evaluate(OBSERVE_CANVASES)
    return lab


def time_inputs(view, event_type, condition, *, keys=None, points=None):
    """Return the median seconds of pressing ``keys``, or clicking ``points``, in rotation."""
    page, durations = get_lab().page, []
    for index in range(WARMUP_COUNT + SAMPLE_COUNT):
        if points:
            page.mouse.move(*points[index % len(points)])
        page.wait_for_timeout(250)
        view.evaluate(START_TIMER, [event_type, condition])
        if keys:
            page.keyboard.press(keys[index % len(keys)])
        else:
            page.mouse.down()
            # The release waits, so that it is not part of the time of a press.
            if event_type != "click":
                page.evaluate("window.elapsed")
            page.mouse.up()
        durations.append(page.evaluate("window.elapsed") / 1000)
    return median(durations[WARMUP_COUNT:])


@cache
def time_ipympl(class_count):
    code = PEER_CODE.format(class_count=class_count)
    canvas = get_lab().run_cell(code, ".jupyter-matplotlib-canvas-div")
    get_lab().page.wait_for_timeout(3000)
    points = [get_point(canvas, x, x) for x in (0.3, 0.65)]
    return time_inputs(canvas, "mousedown", None, points=points)


def compare_with_ipympl(seconds, class_count, target=10):
    peer_class_count = min(class_count, 10)
    peer = f"ipympl, {peer_class_count} classes"
    return Result(
        seconds, peer, time_ipympl(peer_class_count), target, accepts_one_frame=target == 10
    )


def open_matrix(class_count, options=""):
    return get_lab().run_cell(f"cmw.explore(*generate_labels({class_count}), {options})")


def time_metric_selection(class_count):
    view = open_matrix(class_count)
    points = [get_point(view.get_by_role("radio").nth(index), 0.5, 0.5) for index in (1, 2, 3)]
    return compare_with_ipympl(time_inputs(view, "click", IS_RENDERED, points=points), class_count)


def time_class_selection(class_count):
    view = open_matrix(class_count, "metric='recall', zoom=(0, 0)")
    buttons = [view.get_by_role("button", name=f"Make {index} the").first for index in (1, 2, 3)]
    points = [get_point(button, 0.5, 0.5) for button in buttons]
    return compare_with_ipympl(time_inputs(view, "click", IS_RENDERED, points=points), class_count)


def time_cell_click(class_count):
    view = open_matrix(class_count, "zoom=(0, 0)")
    points = [get_point(view.get_by_role("grid"), x, x) for x in (0.34, 0.72)]
    seconds = time_inputs(view, "click", HAS_SAMPLES, points=points)
    return compare_with_ipympl(seconds, class_count, target=5)


def time_keys(view, control, class_count, keys=("ArrowDown", "ArrowUp"), event_type="input"):
    control.focus()
    return compare_with_ipympl(time_inputs(view, event_type, IS_RENDERED, keys=keys), class_count)


def time_normalization(class_count):
    view = open_matrix(class_count)
    return time_keys(view, view.get_by_label("Show", exact=True), class_count)


def time_count_edit():
    view = open_matrix(10, "editable=True")
    return time_keys(view, view.get_by_role("gridcell").first, 10, ["+"], "keydown")


def time_prevalence():
    view = get_lab().run_cell("cmw.explore(*generate_labels(2)).matrix.prevalence_widget()")
    return time_keys(view, view.get_by_role("slider"), 2)


def time_threshold(*, is_kernel_busy=False):
    view = get_lab().run_cell("cmw.explore(y := rng.random(10**6) < 0.3, y_score=rng.normal(y))")
    points = [get_point(view.locator(".cmw-histogram-plot"), x, 0.5) for x in (0.3, 0.4, 0.6)]
    if is_kernel_busy:
        get_lab().start_code("import time; time.sleep(600)")
    seconds = time_inputs(view, "pointerdown", IS_RENDERED, points=points)
    if is_kernel_busy:
        get_lab().run_command("notebook:interrupt-kernel")
        get_lab().page.wait_for_timeout(1000)
    return compare_with_ipympl(seconds, 2)


def open_errors(frame_type):
    view = get_lab().run_cell(ERRORS_CODE.format(frame_type=frame_type))
    get_lab().wait_for_kernel()
    view.get_by_role("button", name="All errors").click()
    view.get_by_role("row").filter(has_text="ticket").first.wait_for()
    return view


def time_error_sort(frame_type, column_name):
    view = open_errors(frame_type)
    view.locator(".cmw-samples thead").get_by_role("button", name=column_name).focus()
    seconds = time_inputs(view, "keydown", HAS_NEW_ROWS, keys=["Enter"])
    return compare_with_ipympl(seconds, 10, target=1)


def time_error_search(frame_type):
    view = open_errors(frame_type)
    view.get_by_label("Search samples").fill("Refund 7")
    view.get_by_text("match.").wait_for()
    seconds = time_inputs(view, "keydown", HAS_NEW_ROWS, keys=["3", "Backspace"])
    return compare_with_ipympl(seconds, 10, target=1)


def generate_jobs() -> Iterator[Job]:
    for name, time_action in {
        "Choose a metric": time_metric_selection,
        "Choose a class": time_class_selection,
        "Normalize": time_normalization,
        "Click a cell, to its samples": time_cell_click,
    }.items():
        for class_count in (10, 1000):
            yield Job(f"{name}, {class_count:,} classes", partial(time_action, class_count))
    yield Job("Edit a count, 10 classes", time_count_edit)
    yield Job("Move the prevalence", time_prevalence)
    yield Job("Move the threshold, 1M scores", time_threshold)
    yield Job(
        "Move the threshold, 1M scores, busy kernel", partial(time_threshold, is_kernel_busy=True)
    )
    for library, frame_type in {"pandas": "pd.DataFrame", "Polars": "pl.DataFrame"}.items():
        for name in ("margin", "text"):
            run = partial(time_error_sort, frame_type, name)
            yield Job(f"Sort 1M errors by {name}, {library}", run)
        yield Job(f"Search 1M errors, {library}", partial(time_error_search, frame_type))
