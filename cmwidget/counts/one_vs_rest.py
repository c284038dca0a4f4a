"""The two kinds of counts that formulas are evaluated on: one-vs-rest and multiclass."""

from collections.abc import Callable
from functools import cached_property
from typing import override

import numpy as np

from cmwidget._typing import Array
from cmwidget.counts.class_selection import ClassSelection
from cmwidget.inputs.class_set import ClassSet

#: Takes the classes and the actual and predicted class indices of cells. Returns a number per cell.
type CoefficientFunction = Callable[[ClassSet, Array, Array], Array]


class OneVsRestCounts:
    """Each class's TP, FN, FP and TN. They are valid for every task, multilabel included.

    Parameters
    ----------
    tp, fn, fp, tn : ndarray
        Float arrays with the classes on axis 0. Further axes hold thresholds or resamples.
        The counts of a single class have no class axis.
    """

    def __init__(self, tp: Array, fn: Array, fp: Array, tn: Array) -> None:
        self.tp, self.fn, self.fp, self.tn = tp, fn, fp, tn

    @property
    def regions(self) -> tuple[Array, Array, Array, Array]:
        """TP, FN, FP and TN, in the order of the constructor's parameters."""
        return self.tp, self.fn, self.fp, self.tn

    @property
    def support(self) -> Array:
        """The count of each class's actual samples."""
        return self.tp + self.fn

    @cached_property
    def is_present(self) -> Array:
        """Whether each class is actual or predicted at least once."""
        return self.tp + self.fn + self.fp > 0

    def find_selected_classes(self, selection: ClassSelection | None) -> Array:
        """Return a mask of the classes in ``selection``. By default, of those that are present."""
        return self.is_present if selection is None else selection.select_classes(self.is_present)

    def sum_over_classes(
        self,
        compute_term: Callable[[OneVsRestCounts], Array],
        selection: ClassSelection | None = None,
    ) -> Array:
        """Return the sum of ``compute_term(counts)`` over :meth:`find_selected_classes`."""
        return np.where(self.find_selected_classes(selection), compute_term(self), 0).sum(axis=0)

    def select_class(self, index: int) -> OneVsRestCounts:
        """Return the counts of the class at ``index``, without a class axis."""
        return OneVsRestCounts(self.tp[index], self.fn[index], self.fp[index], self.tn[index])

    def to_binary_counts(self) -> MulticlassCounts:
        """Return a single class's counts as two classes: that class, then all the others."""
        tp, fn, fp, tn = self.regions
        return MulticlassCounts(
            np.stack([tp, tn]), np.stack([fn, fp]), np.stack([fp, fn]), np.stack([tn, tp])
        )


class MulticlassCounts(OneVsRestCounts):
    """Counts in which every sample has exactly one actual class and one predicted class.

    Only then do the per-class counts determine the whole-matrix regions, such as the number of
    correct samples.
    """

    def count_total(self) -> Array:
        """Return the sum of all cells."""
        return self.support.sum(axis=0)

    def count_correct(self) -> Array:
        """Return the sum of the diagonal."""
        return self.tp.sum(axis=0)

    def count_incorrect(self) -> Array:
        """Return the sum of the off-diagonal cells."""
        return self.fn.sum(axis=0)

    def count_largest_class(self) -> Array:
        """Return the maximum support."""
        return self.support.max(axis=0)

    def sum_weighted_cells(self, get_coefficients: CoefficientFunction) -> Array:
        """Return the sum of the cells times their coefficients, if the cells are known."""
        raise TypeError(
            "The formula has a coefficient for each cell, but the counts have only each class's "
            "TP, FN, FP and TN. Use a formula in those."
        )

    def sum_distances(self, power: int) -> Array:
        """Return the sum over samples of ``distance(actual, predicted) ** power``.

        Without the cells, any two different classes are at distance 1.
        """
        return self.count_incorrect()

    def sum_chance_distances(self, power: int) -> Array:
        """Return :meth:`sum_distances` over all pairs of an actual label and a prediction."""
        return (self.support * (self.fn + self.tn)).sum(axis=0)


class BinaryCounts(MulticlassCounts):
    """The 2 × 2 tables of two ``classes``, from the ``counts`` of the one at ``class_index``."""

    def __init__(self, counts: OneVsRestCounts, classes: ClassSet, class_index: int) -> None:
        regions = counts.to_binary_counts().regions
        super().__init__(*(region[::-1] if class_index else region for region in regions))
        self._classes = classes

    @override
    def sum_weighted_cells(self, get_coefficients: CoefficientFunction) -> Array:
        coefficients = get_coefficients(self._classes, *np.divmod(np.arange(4), 2))
        tp, fn, fp, tn = (
            x * region[0] for x, region in zip(coefficients, self.regions, strict=True)
        )
        return (tp + fn) + (fp + tn)
