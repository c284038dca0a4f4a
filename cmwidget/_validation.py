"""Checks of option names and values that every layer shares."""

from collections.abc import Collection, Iterable
from typing import Any

from cmwidget._formatting import format_list, format_suggestion


def validate_choice(name: str, value: Any, choices: tuple[str | None, ...]) -> None:
    """Raise ``ValueError`` unless ``value``, of the parameter ``name``, is one of ``choices``."""
    if not (value is None or isinstance(value, str)) or value not in choices:
        raise ValueError(f"{name}={value!r} is not an option. Use one of {format_list(choices)}.")


def validate_option_names(names: Iterable[str], valid_names: Collection[str]) -> None:
    """Raise ``TypeError`` if one of ``names`` is not in ``valid_names``."""
    for name in names:
        if name not in valid_names:
            raise TypeError(
                f"There is no option {name!r}.{format_suggestion(name, valid_names)} "
                f"The options are {format_list(valid_names, str, len(valid_names))}."
            )
