"""Call a student's function on a matrix, in the form that the exercise specifies."""

import dis
import inspect
from collections.abc import Sequence
from decimal import Decimal
from typing import Any, Literal

import numpy as np

from cmwidget._typing import Array
from cmwidget.exercises.answer_parsing import AnswerParseError

type InputForm = Literal["cells", "counts", "labels"]

PARAMETER_NAMES = frozendict(
    cells=("tp", "fp", "fn", "tn"), counts=("counts",), labels=("y_true", "y_pred")
)


class StudentFunction:
    """A student's function, adapted to take a matrix and a class index.

    The constructor raises ``AnswerParseError`` unless ``function`` accepts ``parameter_names``.
    """

    def __init__(
        self, function: Any, input_form: InputForm, parameter_names: Sequence[str]
    ) -> None:
        self._function, self._input_form = function, input_form
        self._parameter_names = parameter_names
        try:
            signature = inspect.signature(function)
            # Cells are passed by keyword, so that (tp, fn, fp, tn) works as well.
            self._keywords = [x for x in signature.parameters if x.lower() in parameter_names]
            if input_form == "cells":
                signature.bind(**dict.fromkeys(self._keywords))
            else:
                signature.bind(*parameter_names)
        except TypeError, ValueError:
            raise AnswerParseError(
                f"Pass a function of ({', '.join(parameter_names)}): its name, without calling it."
            ) from None

    @property
    def is_stub(self) -> bool:
        """Whether the function's body reads no variable, as a body of ``pass`` does."""
        return inspect.isfunction(self._function) and not any(
            instruction.opname.startswith(("LOAD_FAST", "LOAD_GLOBAL", "LOAD_DEREF"))
            for instruction in dis.get_instructions(self._function)
        )

    def build_arguments(self, counts: Array, class_index: int) -> dict[str, Any]:
        """Return the value of each parameter, in order. The function may mutate them."""
        tn, fp, fn, tp = counts[:2, :2].ravel().tolist()
        values = {"tp": tp, "fp": fp, "fn": fn, "tn": tn, "counts": counts.copy(), "k": class_index}
        if self._input_form == "labels":
            cell_indices = np.repeat(np.arange(counts.size), counts.ravel())
            values["y_true"], values["y_pred"] = np.divmod(cell_indices, len(counts))
        return {name: values[name] for name in self._parameter_names}

    def __call__(self, counts: Array, class_index: int) -> Any:
        """Return the result, the exception that was raised, or ``...`` if not implemented."""
        arguments = self.build_arguments(counts, class_index)
        try:
            if self._input_form == "cells":
                result = self._function(**{x: arguments[x.lower()] for x in self._keywords})
            else:
                result = self._function(*arguments.values())
            if isinstance(result, np.ndarray | np.bool) and result.size == 1:
                return result.item()
            return float(result) if isinstance(result, Decimal) else result
        except NotImplementedError:
            return ...
        except Exception as error:
            return error
