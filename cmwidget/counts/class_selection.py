"""The subset of classes that an average or a sum covers."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cmwidget._typing import Array


@dataclass(frozen=True, kw_only=True)
class ClassSelection:
    """The classes at ``indices`` or, if ``is_complement``, the other classes that are present.

    A listed class is selected even if it is neither actual nor predicted, as in scikit-learn.
    """

    indices: tuple[int, ...]
    is_complement: bool = False

    @cached_property
    def key(self) -> str:
        """The canonical text, for the key of a formula."""
        return f"{' except ' if self.is_complement else ' over '}{list(self.indices)}"

    def contains(self, class_indices: Array) -> Array:
        """Return whether each class index is selected, assuming that its class is present."""
        return np.isin(class_indices, self.indices, invert=self.is_complement)

    def get_mask(self, class_count: int) -> Array:
        """Return :meth:`contains` for every class."""
        return self.contains(np.arange(class_count))

    def select_classes(self, is_present: Array, class_indices: Array | None = None) -> Array:
        """Return a mask like ``is_present``, whose axis 0 has ``class_indices`` or every class."""
        mask = (
            self.get_mask(len(is_present))
            if class_indices is None
            else self.contains(class_indices)
        )
        mask = mask.reshape(-1, *(1,) * (is_present.ndim - 1))
        return is_present & mask if self.is_complement else np.broadcast_to(mask, is_present.shape)
