"""What marks the selected cell. Values and words are sent only by message."""

from typing import TypedDict, override

from cmwidget.analysis.search_results import has_columns
from cmwidget.widget.panel import Panel, action
from cmwidget.widget.sample_filter import SampleFilter, SampleFilterTraits
from cmwidget.widget.search_messages import SearchMessage, build_search_message
lazy from cmwidget.analysis.cell_features import CellFeatures


class CellFeaturesPayload(TypedDict):
    #: False without a selection, since a sweep's matrix builds its rows only on demand.
    is_available: bool
    #: Identifies the message that belongs to this state. ``None`` until this cell is searched.
    result_id: int | None
    #: The feature to which the listed samples are restricted.
    feature_index: int | None


class CellFeaturesPanel(Panel):
    name = "cell_features"
    widget: SampleFilterTraits
    _result_id = 0
    _result: tuple[object, CellFeatures] | None = None

    def _get_cell_key(self) -> object:
        return self.widget.count_table, self.widget.selected

    def _get_features(self) -> CellFeatures | None:
        if self._result is not None and self._result[0] != self._get_cell_key():
            self._result = None
        return None if self._result is None else self._result[1]

    @override
    def get_message_key(self) -> int | None:
        return None if self._get_features() is None else self._result_id

    @override
    def build_payload(self) -> CellFeaturesPayload:
        features = enumerate(self._get_features() or ())
        return CellFeaturesPayload(
            is_available=bool(self.widget.selected) and has_columns(self.widget.matrix),
            result_id=self.get_message_key(),
            feature_index=next((i for i, x in features if self.widget.is_filtered_by(x)), None),
        )

    @override
    def build_message(self) -> SearchMessage:
        features = self._get_features()
        assert features is not None
        return build_search_message(self._result_id, features)

    @action
    def find_cell_features(self) -> None:
        if len(self.widget.selected) != 1:
            raise ValueError("Select exactly one cell to find what marks it.")
        features = self.widget.matrix.find_cell_features(*self.widget.selected[0])
        self._result = self._get_cell_key(), features
        self._result_id += 1

    @action
    def set_cell_feature(self, result_id: int, feature_index: int | None) -> None:
        features = self._get_features()
        if features is None or result_id != self._result_id:
            return
        self.widget.sample_filter = None
        if feature_index is not None:
            feature = features[feature_index]
            self.widget.sample_filter = SampleFilter(selection=feature.selection, origin=feature)
