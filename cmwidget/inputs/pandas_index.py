"""Validation of the pandas indexes of arguments whose samples are paired by position."""

from itertools import combinations
from typing import Any

from cmwidget.inputs.containers import get_library_name


def get_pandas_index(container: Any) -> Any:
    """Return the index of a pandas object, or ``None`` for any other container."""
    return getattr(container, "index", None) if get_library_name(container) == "pandas" else None


def is_default_index(index: Any) -> bool:
    """Return whether ``index`` is the ``RangeIndex`` 0, 1, ... that pandas assigns by default."""
    return type(index).__name__ == "RangeIndex" and (index.start, index.step) == (0, 1)


def check_index_alignment(indexes: dict[str, Any]) -> None:
    """Raise if pairing by position contradicts the pandas indexes of the named arguments."""
    indexed = [(name, index) for name, index in indexes.items() if index is not None]
    for (first_name, first), (name, second) in combinations(indexed, 2):
        if len(first) != len(second) or first.equals(second):
            continue
        is_comparable = first.nlevels == second.nlevels
        if is_comparable and first.isin(second).all() and second.isin(first).all():
            raise ValueError(
                f"The indexes of {first_name} and {name} hold the same keys in different "
                f"orders, and samples pair by position. Use {name}.reindex({first_name}.index) "
                f"to pair by key, or {name}.to_numpy() to keep this order."
            )
        if not (is_default_index(first) or is_default_index(second)):
            raise ValueError(
                f"The indexes of {first_name} and {name} hold different keys, and samples "
                f'pair by position. Use {first_name}.align({name}, join="inner") to pair by '
                f"key, or {name}.to_numpy() to keep this order."
            )
