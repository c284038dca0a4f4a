"""Iterate over inputs whose samples are collections: masks, sequences and label sets."""

from collections.abc import Iterable, Iterator, Mapping
from enum import Enum
from itertools import zip_longest
from typing import Any

from cmwidget.inputs.containers import convert_to_array, get_column_names
from cmwidget.inputs.pandas_index import check_index_alignment, get_pandas_index

_EXHAUSTED = sentinel("_EXHAUSTED")


def is_collection(value: Any) -> bool:
    """Return whether ``value`` holds several values, unlike a string or a scalar."""
    if isinstance(value, str | bytes | Mapping | Enum):
        return False
    if hasattr(value, "ndim"):
        return value.ndim > 0
    return isinstance(value, Iterable) or hasattr(value, "__array_interface__")


def iterate_samples(container: Any, name: str) -> Iterator[Any]:
    """Return an iterator over the first axis of ``container``."""
    if get_column_names(container) is not None or hasattr(container, "detach"):
        return iter(convert_to_array(container, name))
    if hasattr(container, "to_pylist"):
        return iter(container.to_pylist())
    if hasattr(container, "to_list"):
        return iter(container.to_list())
    if not is_collection(container) or isinstance(container, set | frozenset):
        raise TypeError(
            f"{name} must be a list, array or generator with one item per sample; got "
            f"{type(container).__name__} {container!r:.40}."
        )
    return iter(container if isinstance(container, Iterable) else convert_to_array(container, name))


def check_sample_order(containers: Mapping[str, Any]) -> None:
    """Reject pandas inputs that have the same index keys in different orders."""
    check_index_alignment(
        {name: get_pandas_index(container) for name, container in containers.items()}
    )


def zip_samples(containers: Mapping[str, Any], unit: str) -> Iterator[tuple[Any, ...]]:
    """Yield each sample's item in every one of ``containers``. ``unit`` names a sample."""
    name_by_id: dict[int, str] = {}
    for name, container in containers.items():
        first_name = name_by_id.setdefault(id(container), name)
        if first_name != name and isinstance(container, Iterator):
            raise ValueError(f"{first_name} and {name} are the same iterator. Pass one for each.")
    iterators = [iterate_samples(container, name) for name, container in containers.items()]
    for index, items in enumerate(zip_longest(*iterators, fillvalue=_EXHAUSTED)):
        if any(item is _EXHAUSTED for item in items):
            names, is_exhausted = list(containers), [item is _EXHAUSTED for item in items]
            raise ValueError(
                f"The {unit} at index {index} is in {names[is_exhausted.index(False)]} but not in "
                f"{names[is_exhausted.index(True)]}. Pass the same number of {unit}s in both."
            )
        yield items


def to_value_list(sample: Any, name: str, index: int) -> list[Any]:
    """Return the values of one sequence or label set."""
    if type(sample) is list:
        return sample
    if not is_collection(sample):
        raise TypeError(
            f"{name} must hold a list of values for each sample; the sample at index {index} is "
            f"{type(sample).__name__} {sample!r:.40}. Split text into a list, and use [] for an "
            "empty sample."
        )
    if hasattr(sample, "__array__") and not hasattr(sample, "tolist"):
        sample = convert_to_array(sample, name)
    return sample.tolist() if hasattr(sample, "tolist") else list(sample)
