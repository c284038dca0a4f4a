"""The class names, and the notices that every display of the matrix must show."""

from typing import TypedDict, override

from cmwidget.inputs.spans import BOUNDARY_LABEL, NO_SPAN_LABEL
from cmwidget.widget.panel import Panel
from cmwidget.widget.protocol import Compressed, compress_value, sanitize_text
from cmwidget.widget.traits import MatrixTraits


class ClassesPayload(TypedDict):
    names: Compressed[list[str]]
    #: The user's own names for the roles "tp", "fn", "fp" and "tn".
    cell_names: dict[str, str]
    ordinal_values: Compressed[list[float]] | None
    #: Equal for the classes of one top-level superclass.
    superclass_indices: Compressed[list[int]] | None
    #: For spans: the indices of "(wrong boundary)" and "(no span)".
    span_error_indices: list[int] | None
    is_positive_class_fixed: bool
    notices: list[str]


class ClassesPanel(Panel):
    name = "classes"
    widget: MatrixTraits

    @override
    def get_payload_key(self) -> object:
        return self.widget.count_table.classes, self.widget.get_notices()

    @override
    def build_payload(self) -> ClassesPayload:
        classes = self.widget.count_table.classes
        values, hierarchy = classes.get_ordinal_values(), classes.hierarchy
        notices = self.widget.get_notices()
        return ClassesPayload(
            names=compress_value([sanitize_text(name) for name in classes.names]),
            cell_names={role: sanitize_text(x) for role, x in (classes.cell_names or {}).items()},
            ordinal_values=None if values is None else compress_value(values.tolist()),
            superclass_indices=compress_value(hierarchy.top_level_indices.tolist())
            if hierarchy
            else None,
            span_error_indices=None
            if classes.has_true_negatives
            else [classes.index_by_label[x] for x in (BOUNDARY_LABEL, NO_SPAN_LABEL)],
            is_positive_class_fixed=self.widget.fixed_class_reason is not None,
            notices=[sanitize_text(notice) for notice in notices if notice],
        )
