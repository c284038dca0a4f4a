"""Encoding of the ``cluster`` option, which has no limit on its number of distinct values."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import count
from typing import Any
lazy from hashlib import blake2b

import numpy as np

from cmwidget._typing import Array
from cmwidget.inputs.columns import EncodedColumn
from cmwidget.inputs.containers import convert_to_array
from cmwidget.inputs.factorize import downcast_codes
from cmwidget.inputs.labels import is_blank, normalize_label

#: The name of the cluster column among a lazy frame's keys. No other key can have it.
CLUSTER_KEY = "\0cluster"


@dataclass(frozen=True, kw_only=True, eq=False, slots=True)
class ParsedClusters:
    """Row ``i`` is in the cluster whose id has the hash ``keys[codes[i]]``."""

    codes: Array
    keys: Array
    #: The ids themselves.
    column: EncodedColumn


def encode_cluster_column(container: Any) -> EncodedColumn:
    """Return the code of each row's cluster id."""
    if isinstance(container, str | bytes | Mapping | set | frozenset) or not (
        isinstance(container, Iterable) or hasattr(container, "__array__")
    ):
        raise TypeError(
            f"cluster must hold one id for each sample; got {container!r:.40}. To name a column, "
            "pass data= too."
        )
    if hasattr(container, "__array__"):
        if isinstance(container, np.ma.MaskedArray):
            container = np.where(np.ma.getmaskarray(container), np.array(None), container.data)
        array = convert_to_array(container, "cluster")
        if not array.ndim or array.size != len(array):
            raise ValueError(
                f"cluster has shape {array.shape}. Pass one id for each sample, and join several "
                "columns into one."
            )
        if array.dtype.kind in "biufmM":
            values, codes = np.unique(array.ravel(), return_inverse=True)
            return EncodedColumn(name="cluster", codes=codes, values=list(values))
        container = array.ravel().tolist()
    code_by_value: defaultdict[Any, int] = defaultdict(count().__next__)
    try:
        codes = np.fromiter(map(code_by_value.__getitem__, container), np.intp)
    except TypeError as error:
        raise TypeError(
            f"cluster holds a value that cannot be an id ({error}). Use numbers or strings."
        ) from None
    return EncodedColumn(name="cluster", codes=codes, values=list(code_by_value))


def parse_clusters(column: EncodedColumn) -> ParsedClusters:
    """Replace each id by a hash, which identifies it across matrices and is all that is stored.

    Whitespace around a text id is ignored, and a number equals its text.
    """
    ids = list(map(normalize_label, column.values))
    if any(value is None or is_blank(value) for value in ids):
        raise ValueError(
            "cluster has missing values, so the unit of those samples is unknown. Give each an id "
            "(a unique one if the sample is independent), or filter those rows out."
        )
    digests = b"".join(blake2b(str(x).strip().encode(), digest_size=8).digest() for x in ids)
    keys, codes = np.unique(np.frombuffer(digests, "<i8"), return_inverse=True)
    return ParsedClusters(
        codes=downcast_codes(codes, len(keys))[column.codes], keys=keys, column=column
    )
