"""Access to a lazy ``data=`` (Polars, DuckDB, Dask, Spark), whose own engine counts the rows."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from operator import and_
from typing import Any

import narwhals as nw
import numpy as np

from cmwidget._typing import Array
from cmwidget.inputs.clusters import CLUSTER_KEY, encode_cluster_column
from cmwidget.inputs.columns import EncodedColumn, encode_column
from cmwidget.inputs.eager_frames import validate_column_name
from cmwidget.inputs.labels import (
    MAX_CLASSES,
    build_scores_error,
    check_class_count,
    normalize_label,
)
from cmwidget.inputs.numeric import check_usable_weights

#: The number of leading rows whose cardinality is checked before all rows are grouped.
_PROBE_ROW_COUNT = 4 * MAX_CLASSES
#: Up to this many label combinations use equality tests, which an engine can push down to files.
_MAX_EQUALITY_TESTS = 8
_KEY_SEPARATOR = "\x1f"


@dataclass(frozen=True, kw_only=True, eq=False)
class GroupedCounts:
    """One row for each combination of labels, which represents ``counts`` samples."""

    columns: list[EncodedColumn]
    counts: Array
    #: The sums of the weights and of their squares, and their maximum. ``None`` if unweighted.
    weights: tuple[Array, Array, Array] | None


def _compute_checksum(grouped: GroupedCounts) -> int:
    """Return a hash of the label combinations and their counts that ignores their order."""
    hashes = np.zeros(len(grouped.counts), np.int64)
    for column in grouped.columns:
        value_hashes = np.array([hash(repr(normalize_label(x))) for x in column.values], np.int64)
        hashes = (hashes ^ (hashes >> 29)) * 1_000_003 + value_hashes[column.codes]
    return int(((hashes ^ (hashes >> 29)) * grouped.counts).sum())


def _use_binary_collation(frame: Any) -> Any:
    """Make the engine compare text exactly, as Python does, whatever the columns' collation."""
    native = frame.to_native()
    if frame.implementation.is_duckdb():
        columns = []
        for name, dtype in zip(native.columns, native.types, strict=True):
            quoted = '"' + name.replace('"', '""') + '"'
            is_text = dtype.id == "varchar" and str(dtype) != "JSON"
            columns.append(f'{quoted} COLLATE "binary" AS {quoted}' if is_text else quoted)
        return nw.from_native(native.project(", ".join(columns)))
    if frame.implementation.is_spark_like():
        for field in native.schema.fields:
            if getattr(field.dataType, "collation", "UTF8_BINARY") != "UTF8_BINARY":
                column = native["`" + field.name.replace("`", "``") + "`"]
                native = native.withColumn(field.name, column.cast("string collate UTF8_BINARY"))
        return nw.from_native(native)
    return frame


def _build_disjunction(predicates: list[Any]) -> Any:
    """Combine ``predicates`` in a balanced tree: a chain of ORs overflows an engine's stack."""
    if middle := len(predicates) // 2:
        return _build_disjunction(predicates[:middle]) | _build_disjunction(predicates[middle:])
    return predicates[0]


class LazyFrameAdapter:
    """A lazy frame, with the names of its ``sample_weight`` and ``count`` columns, if any."""

    def __init__(self, data: Any, sample_weight: Any, count: Any) -> None:
        self.frame: Any = _use_binary_collation(nw.from_native(data))
        self.schema = self.frame.collect_schema()
        self._first_results: dict[tuple[str, ...], GroupedCounts] = {}
        self._weight_columns = {
            parameter: self.validate_name(name, parameter)
            for parameter, name in (("sample_weight", sample_weight), ("count", count))
            if name is not None
        }
        for parameter, name in self._weight_columns.items():
            dtype = self.schema[name]
            if not (dtype.is_numeric() or dtype == nw.Boolean):
                raise TypeError(f"{parameter}={name!r} is {dtype}. Cast it to a number.")

    def validate_name(self, name: Any, parameter: str) -> str:
        """Return ``name``, the value of ``parameter``, or raise if it is not a column name."""
        if not isinstance(name, str):
            raise TypeError(
                f"With a lazy frame as data, {parameter} must name one of its columns, "
                f"not be a {type(name).__name__}."
            )
        validate_column_name(name, self.schema.names(), parameter)
        return name

    def count_groups(
        self, keys: dict[str, Any], *, unprobed_names: Collection[str] = ()
    ) -> GroupedCounts:
        """Group by the columns in ``keys``, which maps each parameter to a column name.

        The cardinality of each column is checked first, except for ``unprobed_names``.
        """
        names = {parameter: self.validate_name(name, parameter) for parameter, name in keys.items()}
        probed = {k: x for k, x in names.items() if k != CLUSTER_KEY and x not in unprobed_names}
        if probed:
            self._check_cardinality(probed)
        # Aliases, since one column can be passed twice or have the name of an aggregate.
        aliases = {parameter: f"key{index}" for index, parameter in enumerate(names)}
        key_columns = [nw.col(name).alias(aliases[parameter]) for parameter, name in names.items()]
        summands = self._build_summands()
        maxima = {}
        if "weight" in summands:
            sample_count = summands["sample_count"].clip(1) if "sample_count" in summands else 1
            maxima["max_weight"] = summands["weight"] / sample_count
        result = (
            self.frame.select(*key_columns, **summands, **maxima)
            .group_by(*aliases.values())
            .agg(
                *(nw.col(name).sum() for name in summands),
                *(nw.col(name).max() for name in maxima),
                nw.len().alias("row_count"),
            )
            .collect()
        )
        for parameter, name in self._weight_columns.items():
            if invalid_count := int(result[f"invalid_{parameter}"].cast(nw.Int64).sum()):
                fractional = "fractional, " if parameter == "count" else ""
                raise ValueError(
                    f"{parameter}={name!r} has {invalid_count:,} negative, {fractional}missing or "
                    "infinite values. Replace them, or filter those rows out."
                )
        counts = result["sample_count" if "sample_count" in summands else "row_count"]
        weights = None
        if "weight" in summands:
            weight_sums = result["weight"].to_numpy()
            check_usable_weights(weight_sums)
            weights = (
                weight_sums,
                result["squared_weight"].to_numpy(),
                result["max_weight"].to_numpy(),
            )
        grouped = GroupedCounts(
            columns=[
                self._encode_key(result[aliases[parameter]], parameter, name)
                for parameter, name in names.items()
            ],
            counts=np.array(counts.cast(nw.Int64).to_numpy(), np.int64),
            weights=weights,
        )
        self._first_results.setdefault(tuple(names.values()), grouped)
        return grouped

    def check_unchanged(self, keys: dict[str, str]) -> None:
        """Count again, and raise if the result differs from the first ``count_groups(keys)``."""
        expected = self._first_results[tuple(keys.values())]
        if _compute_checksum(self.count_groups(keys)) != _compute_checksum(expected):
            raise ValueError(
                "The lazy frame gives other rows now than when the matrix was made, so its "
                "samples would disagree with the counts. Make the matrix again or, if the query "
                "is random (such as USING SAMPLE), collect it or store it in a table first."
            )

    def _check_cardinality(self, names: dict[str, str]) -> None:
        probe = self.frame.select(*set(names.values())).head(_PROBE_ROW_COUNT)
        distinct_counts = probe.select(nw.all().n_unique()).collect()
        for parameter, name in names.items():
            # DuckDB returns null as the distinct count of an empty column.
            distinct_count = distinct_counts[name].item() or 0
            if distinct_count > MAX_CLASSES and self.schema[name].is_float():
                raise build_scores_error(parameter, f"{distinct_count:,} different floats")
            check_class_count(distinct_count - 1, parameter)

    def _build_summands(self) -> dict[str, Any]:
        """Return the expressions to be summed in each group, by the name of the result."""
        values = {
            parameter: nw.col(name).cast(nw.Float64)
            for parameter, name in self._weight_columns.items()
        }
        summands: dict[str, Any] = {}
        for parameter, value in values.items():
            is_valid = value.is_finite() & (value >= 0)
            if parameter == "count":
                is_valid &= value % 1 == 0
            summands[f"invalid_{parameter}"] = (value.is_null() | ~is_valid).cast(nw.Int64)
        if "count" in values:
            summands["sample_count"] = values["count"]
        if (weight := values.get("sample_weight")) is not None:
            summands["weight"] = weight * values["count"] if "count" in values else weight
            summands["squared_weight"] = summands["weight"] * weight
        return summands

    def _encode_key(self, series: Any, parameter: str, name: str) -> EncodedColumn:
        if parameter == CLUSTER_KEY:
            return encode_cluster_column(series.to_native())
        column = encode_column(series.to_native(), parameter)
        if isinstance(dtype := self.schema[name], nw.Enum):
            categories = tuple(map(normalize_label, dtype.categories))
            return replace(column, categories=categories, is_declared=True)
        return column

    def filter_rows(self, names: Sequence[str], combinations: Sequence[Sequence[Any]]) -> Any:
        """Return the narwhals frame of rows whose ``names`` equal one of the ``combinations``."""
        # A merged class or a comparison can span thousands of combinations, too many for equality
        # tests. Values with an exact text form are concatenated into keys for one is_in instead.
        uses_text_keys = len(combinations) > _MAX_EQUALITY_TESTS
        keys_by_equalities = defaultdict(list)
        for values in combinations:
            equalities, texts = [], []
            for index, (name, value) in enumerate(zip(names, values, strict=True)):
                if uses_text_keys and (text := self._format_key(name, value)) is not None:
                    texts.append(text)
                else:
                    equalities.append((index, value))
            keys_by_equalities[frozendict(equalities)].append(_KEY_SEPARATOR.join(texts))
        predicates = []
        for value_by_index, keys in keys_by_equalities.items():
            terms = [self._build_equality(names[i], value) for i, value in value_by_index.items()]
            if text_names := [name for i, name in enumerate(names) if i not in value_by_index]:
                text_columns = [nw.col(name).cast(nw.String) for name in text_names]
                terms.append(nw.concat_str(text_columns, separator=_KEY_SEPARATOR).is_in(keys))
            predicates.append(reduce(and_, terms))
        if not predicates:
            return self.frame.head(0)
        return self.frame.filter(_build_disjunction(predicates))

    def _format_key(self, name: str, value: Any) -> str | None:
        """Return ``value`` cast to text, or ``None`` if engines may cast it differently."""
        if isinstance(value, str) and _KEY_SEPARATOR not in value:
            return str(value)
        label = normalize_label(value)
        return str(label) if label is not None and self.schema[name].is_integer() else None

    def _build_equality(self, name: str, value: Any) -> Any:
        column, is_float = nw.col(name), self.schema[name].is_float()
        if (label := normalize_label(value)) is None:
            return column.is_null() | column.is_nan() if is_float else column.is_null()
        # normalize_label rounds a float32 and decodes bytes, so those use the original value.
        if is_float:
            return column == float(value)
        return column == (value if isinstance(value, bytes) else label)
