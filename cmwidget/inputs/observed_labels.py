"""The second step of input: the labels that occur, and the rule for missing labels."""

from collections.abc import Sequence

import numpy as np

from cmwidget._formatting import format_plural
from cmwidget._typing import Array, Label
from cmwidget.inputs.columns import EncodedColumn
from cmwidget.inputs.factorize import count_codes
from cmwidget.inputs.labels import is_blank, normalize_label
from cmwidget.inputs.parsing import ParsedInputs

#: The label of each code that occurs in a column. ``None`` is a missing label.
type LabelsByCode = dict[int, Label]

#: A Python set reads this many leading codes. numpy reads the rest if a value is still unseen.
_MAX_PYTHON_LENGTH = 100


def find_observed_labels(
    column: EncodedColumn, codes: Array, labels: Sequence[Label] | None
) -> LabelsByCode:
    """Return the label of each distinct value in ``codes``, which are codes of ``column``.

    Blank text is missing, unless ``labels`` or the column's type declares it.
    """
    values = column.values
    used_codes = sorted(set(codes[:_MAX_PYTHON_LENGTH].tolist()))
    if len(codes) > _MAX_PYTHON_LENGTH and len(used_codes) < len(values):
        used_codes = count_codes(codes, len(values)).nonzero()[0].tolist()
    if type(values) is range:
        return {code: values[code] for code in used_codes}
    declared = {*(labels or ()), *(column.categories if column.is_declared else ())}
    observed = {code: normalize_label(values[code]) for code in used_codes}
    return {code: None if is_blank(x) and x not in declared else x for code, x in observed.items()}


def validate_missing_labels(inputs: ParsedInputs, observed: Sequence[LabelsByCode]) -> Array | None:
    """Apply the ``missing`` option. Return the mask of the rows to drop, if there are any."""
    missing, is_dropped = inputs.options.get("missing", "raise"), None
    for column, labels in zip(inputs.rows.label_columns, observed, strict=True):
        if missing == "keep" or None not in labels.values():
            continue
        is_missing = np.isin(column.codes, [code for code, x in labels.items() if x is None])
        if missing == "raise":
            raise _build_missing_error(inputs, column.name, is_missing)
        is_dropped = is_missing if is_dropped is None else is_dropped | is_missing
    return is_dropped


def _build_missing_error(inputs: ParsedInputs, name: str, is_missing: Array) -> ValueError:
    if inputs.rows.engine is not None and inputs.rows.counts is not None:
        missing_count, location = inputs.rows.counts[is_missing].sum(), ""
    else:
        missing_count, location = is_missing.sum(), f", the first at index {is_missing.argmax()}"
    return ValueError(
        f"{name} has {format_plural(int(missing_count), 'missing label')}{location}. Pass "
        'missing="drop" to exclude those rows, or missing="keep" to count them as a class.'
    )
