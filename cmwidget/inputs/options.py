"""The input options that every entry point accepts, declared once."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypedDict, cast

from cmwidget._typing import Label, Missing, ScoreType
from cmwidget._validation import validate_choice, validate_option_names
from cmwidget.inputs.scores import SCORE_TYPES


class InputOptions(TypedDict, total=False, closed=True):
    """The options that :meth:`ConfusionMatrix.from_predictions` documents."""

    data: Any
    labels: Iterable[Label] | None
    display_labels: Any
    pos_label: Label
    sample_weight: Any
    count: Any
    cluster: Any
    missing: Missing
    images: Any
    render: Callable[[int], Any] | None
    cell_names: Mapping[str, str] | None
    column_labels: Iterable[Label] | None
    score_type: ScoreType | None
    background: Any
    hierarchy: Mapping[Label, Any] | None


INPUT_OPTION_NAMES = InputOptions.__annotations__.keys()


def select_input_options(arguments: Mapping[str, Any]) -> InputOptions:
    """Return the input options among the ``locals()`` of an entry point that lists them all."""
    return cast(InputOptions, {name: arguments[name] for name in INPUT_OPTION_NAMES})


def validate_input_options(options: InputOptions) -> None:
    """Raise if an option is unknown, or has a value that is invalid for any data."""
    validate_option_names(options, INPUT_OPTION_NAMES)
    validate_choice("missing", options.get("missing", "raise"), ("raise", "drop", "keep"))
    validate_choice("score_type", options.get("score_type"), SCORE_TYPES)
    if (render := options.get("render")) is not None and not callable(render):
        raise TypeError(
            f"render must be a function that takes a sample's index; got {type(render).__name__}."
        )
