from io import BytesIO
from itertools import combinations

import matplotlib as mpl
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

import cmwidget as cmw
from cmwidget.plot.fonts import find_font
from tests.plot.inspection import (
    compute_contrast,
    draw_matrix,
    find_collection,
    get_highlighted_cells,
    get_note,
)
from tests.strategies import fast_settings

BINARY_MATRIX = cmw.ConfusionMatrix([[11, 3], [2, 9]], labels=["cat", "not cat"], pos_label="cat")


def test_precision_of_a_binary_matrix():
    ax = draw_matrix(BINARY_MATRIX, "precision")
    assert ax.get_title() == "Precision of “cat” = 11/13 = 0.846"
    assert get_highlighted_cells(ax, 2) == {"numerator": {(0, 0)}, "denominator": {(0, 0), (1, 0)}}
    assert find_collection(ax, "values").texts == ["11", "3", "2", "9"]
    totals = [find_collection(ax, x).texts for x in ("row totals", "column totals", "total")]
    assert totals == [["14", "11"], ["13", "12"], ["25"]]
    assert [x.get_text() for x in ax.texts] == [
        "true positive",
        "false negative",
        "false positive",
        "true negative",
    ]
    assert (ax.get_ylabel(), ax.get_xlabel()) == ("Actual", "Predicted")
    assert not ax.child_axes


def test_a_coefficient_shows_on_its_cell():
    badges = [x for x in draw_matrix(BINARY_MATRIX, "f1").texts if x.get_text() == "×2"]
    assert [tuple(np.rint(x.get_position())) for x in badges] == [(0, 0), (0, 0)]


@settings(fast_settings, max_examples=25)
@given(
    st.integers(2, 6),
    st.integers(0, 10**6),
    st.sampled_from(["accuracy", "error_rate", "precision", "specificity", "f1", "npv", "fpr"]),
)
def test_the_outlines_enclose_the_explanations_cells(class_count, seed, metric):
    table = np.random.default_rng(seed).integers(0, 50, (class_count, class_count))
    cm = cmw.ConfusionMatrix(table, pos_label=seed % class_count)
    for part, cells in get_highlighted_cells(draw_matrix(cm, metric), class_count).items():
        expected = np.argwhere(getattr(cm.explain(metric), f"{part}_cells"))
        assert cells == set(map(tuple, expected.tolist()))


@pytest.mark.parametrize(
    ("table", "options", "texts"),
    [
        ([[1234, 0], [7, 1_000_000]], {}, ["1,234", "0", "7", "1,000,000"]),
        ([[9996, 4], [0, 0]], {"normalize": "true"}, ["99.96%", "0.04%", "–", "–"]),
        ([[1, 1], [3, 1]], {"normalize": "pred"}, ["25%", "50%", "75%", "50%"]),
        (
            [[1, 1], [2, 0]],
            {"normalize": "all", "values_format": ".2f"},
            ["0.25"] * 2 + ["0.50", "0.00"],
        ),
        ([[1234, 1], [2, 0]], {"values_format": "d"}, ["1234", "1", "2", "0"]),
    ],
)
def test_value_labels(table, options, texts):
    assert (
        find_collection(draw_matrix(cmw.ConfusionMatrix(table), **options), "values").texts == texts
    )


@pytest.mark.parametrize("cmap", [None, "viridis", "Blues", "gray", "jet", "coolwarm", "magma_r"])
def test_text_keeps_its_contrast_under_the_highlight(cmap):
    table = np.arange(1, 145).reshape(12, 12)
    ax = draw_matrix(
        cmw.ConfusionMatrix(table, pos_label=0), "specificity", cmap=cmap, figsize=(8, 8)
    )
    pixels, values = (
        np.asarray(ax.figure.canvas.buffer_rgba())[::-1] / 255,
        find_collection(ax, "values"),
    )
    above = ax.transData.transform(values.get_offsets() - [0, 0.26]).astype(int)
    assert (
        min(
            map(
                compute_contrast,
                values.get_facecolor(),
                pixels[above[:, 1], above[:, 0]],
                strict=True,
            )
        )
        >= 4.5
    )


def test_a_large_diagonal_leaves_the_errors_visible():
    mesh = draw_matrix(cmw.ConfusionMatrix([[100_000, 50], [0, 90_000]])).collections[0]
    assert mesh.norm.vmin == 0
    assert mesh.norm(50) > 0.2


@pytest.mark.parametrize("class_count", [2, 5, 12, 30])
@pytest.mark.parametrize(
    "name", ["complaint about a delayed refund, type {}", "{} " + "x" * 200, "$$ <b>a_b</b> ${}$"]
)
def test_long_labels_stay_distinct_apart_and_inside(class_count, name):
    cm = cmw.ConfusionMatrix(np.eye(class_count), [name.format(n) for n in range(class_count)])
    ax = draw_matrix(cm, "recall", pos_label=cm.labels[0], figsize=(8, 8))
    for labels in (ax.get_xticklabels(), ax.get_yticklabels()):
        assert len({x.get_text() for x in labels}) == class_count
        assert not any(x.get_parse_math() for x in labels)
        boxes = [x.get_window_extent() for x in labels]
        if labels[0].get_rotation() != 45:
            assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))
        for box in (*boxes, ax.title.get_window_extent()):
            assert (box.min >= 0).all()
            assert (box.max <= ax.figure.bbox.max).all()


@pytest.mark.filterwarnings("error")
def test_cjk_uses_an_installed_font():
    if len(find_font(("DejaVu Sans",), ["猫"]).families) == 1:
        pytest.skip("No CJK font is installed")
    ax = draw_matrix(cmw.ConfusionMatrix(np.eye(2), ["猫", "犬"], pos_label="猫"), "recall")
    assert [x.get_text() for x in ax.get_yticklabels()] == ["猫", "犬"]


def test_a_colorbar_replaces_illegible_values():
    ax = draw_matrix(cmw.ConfusionMatrix(np.eye(100) * 500), "accuracy")
    assert find_collection(ax, "values") is None
    assert len(ax.child_axes) == 1
    assert draw_matrix(BINARY_MATRIX, colorbar=True).child_axes


@pytest.mark.parametrize("layout", [None, "constrained", "tight"])
@pytest.mark.parametrize("file_format", ["png", "pdf", "svg"])
def test_subplots_do_not_overlap_and_rcparams_are_unchanged(layout, file_format):
    style, figure = dict(mpl.rcParams), Figure((9, 4.5), layout=layout)
    left, right = (BINARY_MATRIX.plot("f1", ax=ax) for ax in figure.subplots(1, 2))
    figure.savefig(BytesIO(), format=file_format)
    FigureCanvasAgg(figure).draw()
    assert left.get_tightbbox().x1 <= right.get_tightbbox().x0
    assert dict(mpl.rcParams) == style


def test_subplots_have_equal_sizes():
    names = ["accuracy", "precision", "recall", "specificity", "f1", "mcc"]
    panels = Figure((11, 7.5)).subplots(2, 3).flat
    widths = [
        BINARY_MATRIX.plot(x, ax=ax).get_position().width
        for x, ax in zip(names, panels, strict=True)
    ]
    assert max(widths) < min(widths) * 1.03


@pytest.mark.parametrize(
    ("options", "message"),
    [({"normalize": "row"}, "'true'"), ({"values_format": "%d"}, r"\.2f"), ({"cmap": "x"}, "cmap")],
)
def test_invalid_options(options, message):
    with pytest.raises(ValueError, match=message):
        draw_matrix(BINARY_MATRIX, **options)


@pytest.mark.parametrize("class_count", [3, 10, 25])
def test_include_values_is_honored_on_a_small_figure(class_count):
    counts = np.arange(1001, 1001 + class_count**2).reshape(class_count, -1)
    ax = draw_matrix(cmw.ConfusionMatrix(counts), figsize=(3.3, 3.3), include_values=True)
    assert find_collection(ax, "values").texts == [f"{count:,}" for count in counts.flat]


def test_an_unknown_option_names_no_private_function():
    with pytest.raises(TypeError, match=r"'colourbar'.*Did you mean 'colorbar'") as error:
        BINARY_MATRIX.plot(colourbar=True)
    assert "plot_matrix" not in str(error.value)


def test_the_footnote_names_labels_that_differ_only_in_case():
    matrix = cmw.ConfusionMatrix.from_predictions(list("aAb"), list("aAb"))
    assert get_note(draw_matrix(matrix, figsize=(3.3, 3.3))) == matrix.label_notice
