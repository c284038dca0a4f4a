"""Drawing leaves the rcParams unchanged, and a widget's images do not depend on them."""

from concurrent.futures import ThreadPoolExecutor, wait
from io import BytesIO

import matplotlib as mpl
import numpy as np
import pytest
from matplotlib import style
from matplotlib.figure import Figure
from matplotlib.patheffects import withStroke

import cmwidget as cmw

Y_TRUE, Y_PRED = [0, 0, 1, 1, 1, 0], [0, 1, 1, 1, 0, 0]
SCORES = [0.1, 0.6, 0.9, 0.7, 0.4, 0.2]
MATRIX = cmw.ConfusionMatrix.from_predictions(Y_TRUE, Y_PRED)
WIDGET_FACTORIES = {
    "matrix": lambda: MATRIX.widget("f1"),
    "overview": lambda: cmw.ConfusionMatrix(np.eye(60)).widget(),
    "threshold": lambda: cmw.ThresholdSweep(Y_TRUE, SCORES).widget(),
    "prevalence": lambda: MATRIX.prevalence_widget(),
    "comparison": lambda: cmw.compare(Y_TRUE, {"a": Y_PRED, "b": Y_TRUE}).widget(),
    "groups": lambda: MATRIX.by_group(list("aabbab")).widget(),
}
USER_STYLE = [
    "fivethirtyeight",
    "seaborn-v0_8-darkgrid",
    "dark_background",
    {
        "axes.titlelocation": "left",
        "axes.titleweight": "bold",
        "figure.autolayout": True,
        "font.family": "serif",
        "font.size": 19,
        "font.style": "italic",
        "font.weight": "bold",
        "path.effects": [withStroke(linewidth=4, foreground="red")],
        "path.sketch": (1, 100, 2),
        "text.usetex": True,
        "xtick.minor.visible": True,
        "ytick.minor.visible": True,
    },
]


def render_widget(name):
    widget = WIDGET_FACTORIES[name]()
    data, _ = widget._repr_mimebundle_()
    state = {key: value for key, value in widget.get_state().items() if key != "layout"}
    widget.close()
    return data["image/png"], state


@pytest.mark.parametrize("name", WIDGET_FACTORIES)
def test_widget_images_ignore_the_user_style(name):
    with style.context(USER_STYLE):
        styled = render_widget(name)
    is_equal = [a == b for a, b in zip(styled, render_widget(name), strict=True)]
    assert is_equal == [True, True]


def test_plot_follows_the_user_style():
    with mpl.rc_context({"font.family": "serif", "text.color": "red"}):
        title = MATRIX.plot("f1", ax=Figure().add_subplot()).title
    assert (title.get_fontfamily(), title.get_color()) == (["serif"], "red")


def test_drawing_in_threads_never_changes_rcparams():
    def draw_all(name):
        MATRIX.plot("f1", ax=Figure().add_subplot()).figure.savefig(BytesIO())
        return render_widget(name)

    with style.context("dark_background"), ThreadPoolExecutor(2) as executor:
        expected = dict.copy(mpl.rcParams)
        futures = [executor.submit(draw_all, "matrix") for _ in range(2)]
        while wait(futures, timeout=0.002).not_done:
            assert dict.copy(mpl.rcParams) == expected
        assert futures[0].result() == futures[1].result()
        assert dict.copy(mpl.rcParams) == expected
