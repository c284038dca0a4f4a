"""The column values and words that set one cell's samples apart from the rest of its row."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any, Literal, override

import numpy as np

from cmwidget._formatting import format_count, format_percent, format_plural
from cmwidget._typing import Array
from cmwidget.analysis.search_results import (
    SearchResults,
    format_adjusted_p_value,
    open_feature_source,
    validate_alpha,
)
from cmwidget.counts.count_table import CountTable
from cmwidget.counts.prediction_table import PredictionTable
from cmwidget.counts.selection import SampleSelection
from cmwidget.inputs.feature_values import IdOrTextError, UnusableColumnError
from cmwidget.reporting.tables import Row
from cmwidget.stats.slicing.feature_source import FeatureSource
from cmwidget.stats.slicing.features import CategoricalFeature, Feature
from cmwidget.stats.slicing.search import Finding, SliceSearch
from cmwidget.stats.slicing.significance import GroupedRows, Population
from cmwidget.stats.slicing.word_search import find_words, split_words

#: The minimum number of compared samples that have a value or a word.
MIN_FEATURE_SIZE = 5
#: Categories with this many words on average are searched for words too.
_MIN_SENTENCE_WORD_COUNT = 4


@dataclass(frozen=True, kw_only=True, eq=False)
class CellFeature:
    """A column value, a range or a word that is more frequent in a cell than in its reference.

    Attributes
    ----------
    description : str
        The condition, such as ``"age ≥ 60"`` or ``"review contains “not”"``.
    column
        The name of the column.
    cell_proportion, reference_proportion : float
        The weighted proportion that meets the condition, in the cell and in the reference.
    p_value : float
        The p-value, adjusted for everything that was searched.
    indices : numpy.ndarray
        The indices in the input of the cell's samples that meet the condition, in the order of
        `ConfusionMatrix.indices`. A lazy frame has none.
    """

    description: str
    column: Any
    cell_proportion: float
    reference_proportion: float
    p_value: float
    _table: PredictionTable = field(repr=False)
    _cell: tuple[int, int] = field(repr=False)
    _select_rows: Callable[[], PredictionTable] = field(repr=False)

    @cached_property
    def selection(self) -> SampleSelection:
        """The cell's samples that meet the condition, on which the views are built."""
        matches = self._select_rows().select([self._cell])
        if not matches.source.has_indices:
            return matches
        # Views index the matrix's own table with a selection's rows.
        cell = self._table.select([self._cell])
        is_match = np.isin(cell.source_indices, matches.source_indices)
        return self._table.build_selection(cell.rows[is_match])

    @property
    def indices(self) -> Array:
        return self.selection.get_indices()


class CellFeatures(SearchResults[CellFeature]):
    """The result of `ConfusionMatrix.find_cell_features`: a sequence of `CellFeature`.

    Attributes
    ----------
    summary : str
        What was compared and what was found.
    tested_count : int
        The number of values, ranges and words that were tested.
    skipped_columns : mapping
        The reason for each column that was not searched.
    """

    def __init__(
        self,
        items: Sequence[CellFeature],
        *,
        cell_text: str,
        reference_size: float,
        reference_name: str,
        alpha: float,
        tested_count: int = 0,
        skipped_columns: Mapping[Any, str] = frozendict(),
    ) -> None:
        super().__init__(items, tested_count=tested_count, skipped_columns=skipped_columns)
        self._cell_text, self.alpha = cell_text, alpha
        self._reference_size, self._reference_name = reference_size, reference_name

    @property
    @override
    def summary(self) -> str:
        reference_text = f"{format_count(self._reference_size)} {self._reference_name}"
        comparison = f"the {self._cell_text} from the {reference_text} of that class"
        if not self.tested_count:
            return f"There is nothing to test that could distinguish {comparison}."
        subject = format_plural(len(self), "feature") if self else "No feature"
        return (
            f"{subject} significantly {'distinguish' if len(self) > 1 else 'distinguishes'} "
            f"{comparison} ({self.tested_count:,} tested, family-wise error rate "
            f"{self.alpha * 100:g}%)."
        )

    @property
    @override
    def header(self) -> Row:
        return ["feature", "in the cell", f"among {self._reference_name}", "adjusted p"]

    @override
    def format_row(self, item: CellFeature) -> Row:
        return [
            item.description,
            format_percent(item.cell_proportion),
            format_percent(item.reference_proportion),
            format_adjusted_p_value(item.p_value),
        ]

    def to_frame(self, backend: Literal["pandas", "polars", "pyarrow"] = "pandas") -> Any:
        """Return one row for each feature.

        Parameters
        ----------
        backend : {"pandas", "polars", "pyarrow"}
            The library of the frame.

        Returns
        -------
        data frame
            With the columns ``description``, ``cell_proportion``, ``reference_proportion`` and
            ``p_value``.
        """
        fields = dict.fromkeys(("cell_proportion", "reference_proportion", "p_value"), float)
        return self._build_frame({"description": str, **fields}, backend)


def _holds_sentences(feature: Feature) -> bool:
    if not isinstance(feature, CategoricalFeature) or not feature.categories:
        return False
    word_counts = [len(split_words(category)) for category in feature.categories]
    return sum(word_counts) >= _MIN_SENTENCE_WORD_COUNT * len(word_counts)


def _read_text_columns(
    source: FeatureSource, features: Sequence[Feature], errors: dict[Any, UnusableColumnError]
) -> dict[Any, tuple[GroupedRows, Sequence[Any]]]:
    """Read the columns to search for words. Record in `errors` why any cannot be read."""
    names = [name for name, error in errors.items() if isinstance(error, IdOrTextError)]
    text_columns = {}
    for name in [*names, *(x.name for x in features if _holds_sentences(x))]:
        try:
            text_columns[name] = source.read_texts(name)
        except UnusableColumnError as error:
            errors[name] = error
    return text_columns


def find_cell_features(
    table: PredictionTable,
    count_table: CountTable,
    cell: tuple[int, int],
    *,
    columns: Iterable[Any] | None = None,
    alpha: float = 0.05,
) -> CellFeatures:
    """Implement `ConfusionMatrix.find_cell_features` for a pair of class indices."""
    validate_alpha(alpha)
    (actual, predicted), cells, names = cell, count_table.cells, count_table.classes.names
    is_in_cell = (cells.actual == actual) & (cells.predicted == predicted)
    is_reference = (cells.actual == actual) & ((cells.predicted == actual) != (predicted == actual))
    source = open_feature_source(
        table, count_table, is_in_cell | is_reference, "find_cell_features"
    )
    cell_weight, reference_weight = cells.values @ is_in_cell, cells.values @ is_reference
    build_results = partial(
        CellFeatures,
        cell_text=f"{format_count(cell_weight)} “{names[actual]}” predicted “{names[predicted]}”",
        reference_size=reference_weight,
        reference_name="misclassified" if actual == predicted else "correct",
        alpha=alpha,
    )
    if not cell_weight or not reference_weight:
        return build_results([])

    features, errors = source.build_features(columns, min_size=MIN_FEATURE_SIZE)
    text_columns = _read_text_columns(source, features, errors)
    family_count = bool(features) + len(text_columns)
    population = Population(source.count_population(), is_in_cell.astype(float))
    search = SliceSearch(population, min_size=MIN_FEATURE_SIZE, alpha=alpha)
    items: list[tuple[float, CellFeature]] = []

    def add_item(
        finding: Finding, column: Any, description: str, select: Callable[[], PredictionTable]
    ) -> None:
        item = CellFeature(
            description=description,
            column=column,
            cell_proportion=float(finding.cell_weights @ is_in_cell / cell_weight),
            reference_proportion=float(finding.cell_weights @ is_reference / reference_weight),
            p_value=math.exp(finding.log_p),
            _table=table,
            _cell=cell,
            _select_rows=select,
        )
        items.append((finding.log_p, item))

    findings, tested_count = search.find_all(
        [feature.membership for feature in features],
        source.build_counter(features, 1),
        max_depth=1,
        family_count=family_count,
    )
    for finding in findings:
        ((feature_index, condition),) = finding.conditions.items()
        feature = features[feature_index]
        select = partial(source.select_conditions, [(feature, condition)])
        add_item(finding, feature.name, feature.describe_condition(condition), select)
    for name, (rows, texts) in text_columns.items():
        words, word_count = find_words(search, rows, texts, family_count=family_count)
        tested_count += word_count
        if word_count:
            errors.pop(name, None)
        for word in words:
            select = partial(source.select_texts, name, word.row_mask)
            add_item(word.finding, name, f"{name} contains “{word.word}”", select)
    return build_results(
        [items[index][1] for index in np.argsort([log_p for log_p, _ in items], kind="stable")],
        tested_count=tested_count,
        skipped_columns={name: str(error) for name, error in errors.items()},
    )
