"""The pickle format's version, and the conversion of older pickles to the current one.

Format 2 holds only an object's inputs, under literal keys. Release 0.1.0 wrote format 1 for
matrices and sweeps, and the attributes of other objects without a version. Those name internal
classes that no longer exist, which load as placeholders and are then discarded.
"""

import sys
from functools import partial
from importlib import import_module
from types import ModuleType
from typing import Any, Self

import numpy as np

FORMAT = 2

type State = dict[str, Any]


class ObjectPlaceholder:
    """A removed class, which keeps its stored attributes."""

    #: Stored sums refer to this method of their class set.
    positions = None


class TuplePlaceholder(tuple[Any, ...]):
    """A removed named tuple, which keeps its stored fields."""

    def __new__(cls, *fields: Any) -> Self:
        return super().__new__(cls, fields)


#: For each removed module that release 0.1.0 pickled from, a placeholder or the new module.
_LEGACY_CLASSES: dict[str, dict[str, type | str]] = {
    "counts.cells": {"Cells": TuplePlaceholder},
    "counts.sums": {"Sums": ObjectPlaceholder, "MatrixSums": ObjectPlaceholder},
    "counts.tally": {"Tally": ObjectPlaceholder},
    "inputs.classes": {"Classes": ObjectPlaceholder},
    "metrics.explanation": dict.fromkeys(["Explanation", "Step"], "reporting.explanation"),
    "metrics.form": {"Form": TuplePlaceholder, "Line": TuplePlaceholder},
    "metrics.highlight": {"Highlight": TuplePlaceholder},
    "metrics.intervals": {"Interval": "stats.intervals"},
    "metrics.report": {"Report": "reporting.report", "Figure": TuplePlaceholder},
    "metrics.sheet": {"Sheet": TuplePlaceholder},
}


def _import_moved_class(legacy_path: str, name: str) -> type:
    path = _LEGACY_CLASSES[legacy_path].get(name)
    if not isinstance(path, str):
        raise AttributeError(f"module 'cmwidget.{legacy_path}' has no attribute {name!r}")
    return getattr(import_module(f"cmwidget.{path}"), name)


def register_legacy_classes() -> None:
    """Make the class paths in pickles of release 0.1.0 importable."""
    for path, classes in _LEGACY_CLASSES.items():
        module = sys.modules[f"cmwidget.{path}"] = ModuleType(f"cmwidget.{path}")
        vars(module).update({name: x for name, x in classes.items() if isinstance(x, type)})
        vars(module)["__getattr__"] = partial(_import_moved_class, path)


def validate_format(state: State) -> int:
    """Return the format version of ``state``, which is 0 if it has none. Raise if it is newer."""
    version = state.get("format", 0)
    if version > FORMAT:
        raise ValueError(
            f"This object was stored in format {version}, and this cmwidget reads up to format "
            f"{FORMAT}. Upgrade cmwidget."
        )
    return version


def _is_current(state: State) -> bool:
    return validate_format(state) == FORMAT


def _migrate_count_table(cells: Any, classes: State, dropped_count: int) -> State:
    actual, predicted, values, squared_weight_sums = cells
    return {
        "actual": actual,
        "predicted": predicted,
        "values": values,
        "squared_weight_sums": squared_weight_sums,
        "dropped_count": dropped_count,
        "labels": classes["labels"],
        "is_order_declared": classes["declared"],
        "has_labels": classes["labelled"],
        "padding_labels": classes["padding"],
        "display_names": classes["display"],
        "explicit_pos_label": classes["chosen"],
        "cell_names": classes["cell_names"],
        "background_labels": (),
        "has_true_negatives": True,
        "superclass_paths": None,
    }


def _migrate_tally(placeholder: Any) -> State:
    # Pickle protocols 0 and 1 pass a tuple's fields to tuple.__new__, with the same result.
    return _migrate_count_table(placeholder.cells, vars(placeholder.classes), placeholder.dropped)


def migrate_matrix(state: State) -> State:
    """Return the state of a matrix or a sweep in the current format."""
    if _is_current(state):
        return state
    cells = [state["cells"][key] for key in ("actual", "predicted", "values", "squares")]
    return {
        "count_table": _migrate_count_table(cells, state["classes"], state["dropped"]),
        "predictions": _migrate_rows(state["rows"]) if "rows" in state else None,
    }


def _migrate_rows(rows: State) -> State:
    weights, squared_weights = rows["weights"] or (None, None)
    confidence = scores = None
    if rows["scores"] is not None:
        values, signs = rows["scores"]
        # Format 1 has no threshold. This module is below inputs/, so it imports by name.
        threshold = import_module("cmwidget.inputs.scores").infer_threshold(np.nan_to_num(values))
        confidence = {"values": values, "signs": signs, "threshold": threshold}
        # Mixed signs mark the positive class's scores. Format 1 kept no score matrix.
        if (signs < 0).any() and (signs > 0).sum() == 1:
            scores = {
                "values": values,
                "column_classes": np.array([signs.argmax()]),
                "score_type": "probability" if threshold == 0.5 else "decision",
            }
    return {
        "source_length": rows["length"],
        "source_indices": rows["positions"],
        "actual": rows["actual"],
        "predicted": rows["predicted"],
        "counts": rows["counts"],
        "weights": weights,
        "squared_weights": squared_weights,
        "is_dropped": rows["dropped"],
        "cluster_ids": None,
        "cluster_keys": None,
        "cluster_unit": "cluster",
        "confidence": confidence,
        "scores": scores,
    }


def migrate_comparison(state: State) -> State:
    """Return the state of a comparison in the current format."""
    if _is_current(state):
        return state
    fixed_count, broken_count = state["discordant"]
    return {
        "matrices": state["matrices"],
        "change_counts": {"fixed": fixed_count, "broken": broken_count},
        "paired_counts": state["triples"],
    }


_METRIC_KEYS = (
    *("name", "formula", "higher_is_better", "title", "term", "aliases"),
    *("sentence", "advice", "group", "bounds", "undefined"),
)


def migrate_expression(state: State) -> State | None:
    """Return the arguments of a formula node or a metric, or ``None`` for a stored cache."""
    if _is_current(state):
        return state["arguments"]
    match state:
        case {"formula": _}:
            return {key: state[key] for key in _METRIC_KEYS}
        case {"read": _, "key": key}:
            return {"key": key}
        case {"value": value}:
            return {"value": value}
        case {"sign": sign, "left": left, "right": right}:
            return {"operator": sign, "left": left, "right": right}
        case {"term": term} if not vars(term):
            # A metric's cached average, which refers back to the metric that is being loaded.
            return None
        case {"term": term, "weighted": weighted, "fill": fill}:
            return {"term": term, "weighted": weighted, "fill": fill}
        case {"term": term}:
            return {"term": term}
        case _:
            return {"radicand": state["children"][0]}


def migrate_step(state: State) -> State:
    """Return the state of one step of an explanation in the current format."""
    if _is_current(state):
        return state
    return {
        "count_table": _migrate_tally(state["_tally"]),
        "formula": state["_line"][0],
        "positive_index": state["_class"],
        "name": state["name"],
    }


def migrate_explanation(state: State) -> State:
    """Return the state of an explanation in the current format."""
    if _is_current(state):
        return state
    metric, positive_index, average, zero_division = state["query"]
    return {
        "count_table": _migrate_tally(state["_tally"]),
        "metric": metric,
        "positive_index": positive_index,
        "average": average,
        "zero_division": zero_division,
        "class_indices": None,
    }


def migrate_report(state: State) -> State:
    """Return the state of a report in the current format."""
    if _is_current(state):
        return state
    return {
        "count_table": _migrate_tally(state["_tally"]),
        "metrics": list(state["_values"]),
        "level": state["_level"],
        "zero_division": state["_fill"],
        "labels": None,
    }
