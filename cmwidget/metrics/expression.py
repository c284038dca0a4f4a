"""The expression tree of a formula: regions, constants, operators, root, sum and mean."""

import math
from collections.abc import Callable, Iterator
from numbers import Real
from operator import add, attrgetter, methodcaller, mul, truediv
from typing import Any, override

import numpy as np

from cmwidget._migration import FORMAT, ObjectPlaceholder, State, migrate_expression
from cmwidget._typing import Array
from cmwidget.counts.class_selection import ClassSelection
from cmwidget.counts.one_vs_rest import MulticlassCounts, OneVsRestCounts
from cmwidget.inputs.class_set import ClassSet

#: One number per kind of cell, relative to one class: TP, FN, FP, the other diagonal cells, and
#: the other off-diagonal cells. The last two make up TN. Relative to a selection of classes, a
#: sixth number is for the errors between two selected classes.
type Coefficients = tuple[float, ...]
#: Values by ``Expr.key``, valid for one counts object. ``None`` disables memoization.
type Memo = dict[str, Array] | None
type Operand = Expr | float


class Expr:
    """A formula. Combine formulas and numbers with ``+ - * /``, ``** 2`` and :func:`sqrt`."""

    #: The canonical text. Expressions with equal keys have equal values.
    key: str
    children: tuple[Expr, ...] = ()
    #: Whether the formula has one value per class, instead of one for the matrix.
    per_class = False
    # Makes a numpy scalar on the left of an operator defer to the reflected method.
    __array_ufunc__ = None

    @property
    def needs_multiclass_counts(self) -> bool:
        """Whether the formula has a whole-matrix region, which one-vs-rest counts lack."""
        return any(isinstance(node, Region) and not node.per_class for node in self.walk())

    @property
    def needs_ordered_classes(self) -> bool:
        """Whether the formula uses the distances between classes, as weighted kappa does."""
        return any(isinstance(node, Region) and node.uses_distances for node in self.walk())

    @property
    def needs_cells(self) -> bool:
        """Whether the formula has a :class:`CellRegion`, which per-class counts do not give."""
        return any(isinstance(node, CellRegion) for node in self.walk())

    @property
    def symbol(self) -> str:
        """The name of a region, or of a sum of regions, in a displayed formula."""
        return self.key

    def find_selection(self) -> ClassSelection | None:
        """Return the classes that the formula's reductions are restricted to, if any."""
        selections = (node.selection for node in self.walk() if isinstance(node, ClassReduction))
        return next(filter(None, selections), None)

    def evaluate(self, counts: OneVsRestCounts, memo: Memo = None) -> Array:
        """Return the value on ``counts``, with 0/0 as NaN and x/0 as infinity.

        Raises
        ------
        TypeError
            If :attr:`needs_multiclass_counts` is true and ``counts`` are only one-vs-rest.
        """
        with np.errstate(all="ignore"):
            return self.evaluate_cached(counts, memo)

    def evaluate_cached(self, counts: OneVsRestCounts, memo: Memo = None) -> Array:
        """Return the value through ``memo``. The caller suppresses floating-point warnings."""
        if memo is None:
            return self.compute_value(counts, None)
        if self.key not in memo:
            memo[self.key] = self.compute_value(counts, memo)
        return memo[self.key]

    def compute_value(self, counts: OneVsRestCounts, memo: Memo) -> Array:
        """Return this node's value, using ``memo`` only for its children."""
        raise NotImplementedError

    def walk(self, *, enter_reductions: bool = True) -> Iterator[Expr]:
        """Yield the nodes in post-order, including the terms of ``Sum`` and ``Mean`` or not."""
        if enter_reductions or not isinstance(self, ClassReduction):
            for child in self.children:
                yield from child.walk(enter_reductions=enter_reductions)
        yield self

    def replace_children(self, *children: Expr) -> Expr:
        """Return a node of the same kind with the given children."""
        return self

    def substitute_nodes(self, get_replacement: Callable[[Expr], Expr | None]) -> Expr:
        """Return a copy in which the outermost nodes that have a replacement are replaced."""
        return get_replacement(self) or self.replace_children(
            *(child.substitute_nodes(get_replacement) for child in self.children)
        )

    def get_arguments(self) -> State:
        """Return the constructor's arguments, which are all that a pickle holds."""
        raise NotImplementedError

    def __getstate__(self) -> State:
        return {"format": FORMAT, "arguments": self.get_arguments()}

    def __setstate__(self, state: State) -> None:
        if (arguments := migrate_expression(state)) is not None:
            self._restore_arguments(arguments)

    def _restore_arguments(self, arguments: State) -> None:
        vars(self).update(vars(type(self)(**arguments)))

    def __repr__(self) -> str:
        return self.key

    def __add__(self, other: Operand) -> Expr:
        return Op("+", self, other)

    def __radd__(self, other: float) -> Expr:
        return Op("+", other, self)

    def __sub__(self, other: Operand) -> Expr:
        return Op("−", self, other)

    def __rsub__(self, other: float) -> Expr:
        return Op("−", other, self)

    def __mul__(self, other: Operand) -> Expr:
        return Op("·", self, other)

    def __rmul__(self, other: float) -> Expr:
        return Op("·", other, self)

    def __truediv__(self, other: Operand) -> Expr:
        return Op("/", self, other)

    def __rtruediv__(self, other: float) -> Expr:
        return Op("/", other, self)

    def __neg__(self) -> Expr:
        return Op("·", -1, self)

    def __pow__(self, exponent: float) -> Expr:
        if exponent not in (0.5, 2):
            raise ValueError(
                f"A formula's exponent must be 2 or 0.5; got {exponent!r}. Write other powers as "
                "products."
            )
        return Root(self) if exponent == 0.5 else self * self


class Const(Expr):
    """A finite number."""

    def __init__(self, value: Any) -> None:
        if not isinstance(value, Real):
            raise TypeError(
                f"A formula's operands must be TP, FP, FN, TN, formulas or numbers; got {value!r}."
            )
        if not math.isfinite(value):
            raise ValueError(f"A formula's constants must be finite; got {value}.")
        self.value = float(value)
        self.key = repr(self.value).removesuffix(".0")

    @override
    def get_arguments(self) -> State:
        return {"value": self.value}

    @override
    def compute_value(self, counts: OneVsRestCounts, memo: Memo) -> Any:
        return np.float64(self.value)


class Region(Expr):
    """A value that is read from the counts.

    Parameters
    ----------
    key : str
        The name in formulas and pickles.
    get_value : callable
        Takes the counts, which are ``MulticlassCounts`` unless ``per_class`` is true.
    coefficients : tuple of 5 floats
        The cells that the value depends on.
    per_class : bool, default False
    is_linear : bool, default True
        Whether the value equals the sum of the cells times ``coefficients``.
    """

    def __init__(
        self,
        key: str,
        get_value: Callable[[Any], Array],
        coefficients: Coefficients,
        *,
        per_class: bool = False,
        is_linear: bool = True,
    ) -> None:
        self.key, self._get_value, self.coefficients = key, get_value, coefficients
        self.per_class, self.is_linear = per_class, is_linear

    @property
    def uses_distances(self) -> bool:
        """Whether the value depends on the distances between classes."""
        return not self.is_linear

    @override
    def get_arguments(self) -> State:
        return {"key": self.key}

    @override
    def _restore_arguments(self, arguments: State) -> None:
        vars(self).update(vars(_REGIONS_BY_KEY[arguments["key"]]))

    @override
    def compute_value(self, counts: OneVsRestCounts, memo: Memo) -> Array:
        if not (self.per_class or isinstance(counts, MulticlassCounts)):
            raise TypeError(
                f"The region {self.key!r} needs exactly one actual and one predicted class per "
                "sample, but the counts are one-vs-rest. Use a formula in TP, FP, FN and TN."
            )
        return self._get_value(counts)


class CellRegion(Region):
    """A sum of cells in which each cell has its own coefficient.

    Parameters
    ----------
    key, coefficients
        As in :class:`Region`.
    is_indicator : bool
        Whether every coefficient is 0 or 1, so that the value is a count of samples.
    """

    def __init__(self, key: str, coefficients: Coefficients, *, is_indicator: bool) -> None:
        super().__init__(key, self._sum_cells, coefficients, is_linear=False)
        self.is_indicator = is_indicator

    @property
    @override
    def uses_distances(self) -> bool:
        return False

    def _sum_cells(self, counts: MulticlassCounts) -> Array:
        return counts.sum_weighted_cells(self.compute_coefficients)

    @override
    def _restore_arguments(self, arguments: State) -> None:
        type(self).__init__(self, **arguments)

    def compute_coefficients(self, classes: ClassSet, actual: Array, predicted: Array) -> Array:
        """Return the coefficient of each cell, or raise ``ValueError`` if ``classes`` have none."""
        raise NotImplementedError

    def find_extreme_classes(self, classes: ClassSet) -> set[int]:
        """Return class indices whose rows and columns hold the extreme coefficients.

        The two ends of an ordinal scale need not be listed.
        """
        return set()


def _subtract(minuend: Array, subtrahend: Array) -> Array:
    """Return the difference, or exactly 0 if it is rounding error, as in a kappa of 1e-17."""
    difference = minuend - subtrahend
    # Masking by multiplication is several times faster than np.where on scalars. Adding 0.0
    # converts -0.0.
    return difference * ~(np.abs(difference) < 4e-16 * np.abs(minuend)) + 0.0


_OPERATIONS: dict[str, Callable[[Array, Array], Array]] = {
    "+": add,
    "−": _subtract,
    "·": mul,
    "/": truediv,
}


def to_expr(operand: Operand) -> Expr:
    """Return ``operand``, wrapped in :class:`Const` if it is a number."""
    return operand if isinstance(operand, Expr) else Const(operand)


class Op(Expr):
    """A binary operation. ``operator`` is ``"+"``, ``"−"``, ``"·"`` or ``"/"``."""

    def __init__(self, operator: str, left: Operand, right: Operand) -> None:
        self.operator = operator
        self.left, self.right = self.children = to_expr(left), to_expr(right)
        self.key = f"({self.left.key} {operator} {self.right.key})"
        self.per_class = self.left.per_class or self.right.per_class

    @override
    def get_arguments(self) -> State:
        return {"operator": self.operator, "left": self.left, "right": self.right}

    @override
    def compute_value(self, counts: OneVsRestCounts, memo: Memo) -> Array:
        return _OPERATIONS[self.operator](
            self.left.evaluate_cached(counts, memo), self.right.evaluate_cached(counts, memo)
        )

    @override
    def replace_children(self, *children: Expr) -> Expr:
        return Op(self.operator, *children)


class Root(Expr):
    """A square root."""

    def __init__(self, radicand: Operand) -> None:
        self.radicand = to_expr(radicand)
        self.children = (self.radicand,)
        self.key, self.per_class = f"√{self.radicand.key}", self.radicand.per_class

    @override
    def get_arguments(self) -> State:
        return {"radicand": self.radicand}

    @override
    def compute_value(self, counts: OneVsRestCounts, memo: Memo) -> Array:
        return np.sqrt(self.radicand.evaluate_cached(counts, memo))

    @override
    def replace_children(self, *children: Expr) -> Expr:
        return Root(*children)


class ClassReduction(Expr):
    """A reduction of a per-class term over the classes that are actual or predicted."""

    #: If set, the reduction covers these classes instead.
    selection: ClassSelection | None = None

    def __init__(self, term: Expr) -> None:
        if not (isinstance(term, Expr) and term.per_class):
            raise TypeError(f"term must be a per-class formula in TP, FP, FN and TN; got {term!r}.")
        self.term = to_per_class_formula(term)
        self.children = (self.term,)

    def find_included_classes(self, counts: OneVsRestCounts, memo: Memo = None) -> Array:
        """Return a mask of the classes that contribute to the value."""
        return counts.find_selected_classes(self.selection)

    def restrict_classes(self, selection: ClassSelection | None) -> ClassReduction:
        """Return the same reduction over the classes of ``selection``."""
        reduction = type(self)(**self.get_arguments())
        reduction._set_selection(selection)
        return reduction

    def _set_selection(self, selection: ClassSelection | None) -> None:
        self.selection = selection
        self.key += selection.key if selection else ""

    @override
    def __getstate__(self) -> State:
        state = super().__getstate__()
        if self.selection:
            state["class_indices"] = self.selection.indices
            state["is_complement"] = self.selection.is_complement
        return state

    @override
    def __setstate__(self, state: State) -> None:
        super().__setstate__(state)
        if indices := state.get("class_indices"):
            self._set_selection(
                ClassSelection(indices=indices, is_complement=state["is_complement"])
            )


class Sum(ClassReduction):
    """The sum of a per-class formula over the classes that are actual or predicted.

    Parameters
    ----------
    term : formula or Metric
        Arithmetic on ``TP``, ``FP``, ``FN``, ``TN``, ``ALL`` and numbers.

    Raises
    ------
    TypeError
        If ``term`` is not a per-class formula.
    ValueError
        If ``term`` also has a whole-matrix region other than ``ALL``.

    Examples
    --------
    >>> from cmwidget import ConfusionMatrix
    >>> from cmwidget.metrics import FP, Metric, Sum
    >>> ConfusionMatrix([[11, 3], [2, 9]]).score(Metric("errors", Sum(FP)))
    5.0
    """

    def __init__(self, term: Expr) -> None:
        super().__init__(term)
        self.key = self.symbol

    @property
    @override
    def symbol(self) -> str:
        return f"Σ{self.term.key}"

    @override
    def get_arguments(self) -> State:
        return {"term": self.term}

    @override
    def compute_value(self, counts: OneVsRestCounts, memo: Memo) -> Array:
        # Jackknife counts evaluate the term on other counts, for which `memo` is invalid.
        return counts.sum_over_classes(
            lambda source: self.term.evaluate_cached(source, memo if source is counts else None),
            self.selection,
        )

    @override
    def replace_children(self, *children: Expr) -> Expr:
        return Sum(*children).restrict_classes(self.selection)


class Mean(ClassReduction):
    """The mean of a per-class formula over the classes that are actual or predicted.

    A class with no actual samples and an undefined value is excluded. Any other undefined value
    makes the mean undefined.

    Parameters
    ----------
    term : formula or Metric
        Arithmetic on ``TP``, ``FP``, ``FN``, ``TN``, ``ALL`` and numbers.
    weighted : bool, default False
        Whether to weight each class by its support.
    fill : float, optional
        The value that replaces a class's undefined value.

    Raises
    ------
    TypeError
        If ``term`` is not a per-class formula.
    ValueError
        If ``term`` also has a whole-matrix region other than ``ALL``.

    Examples
    --------
    >>> from cmwidget import ConfusionMatrix
    >>> from cmwidget.metrics import Mean, Metric, find_metric
    >>> mean_iou = Metric("mean IoU", Mean(find_metric("iou")), bounds=(0, 1))
    >>> ConfusionMatrix([[3, 1], [0, 1]]).score(mean_iou)
    0.625
    """

    def __init__(self, term: Expr, *, weighted: bool = False, fill: float | None = None) -> None:
        super().__init__(term)
        self.weighted, self.fill = weighted, fill
        self.key = f"mean({self.term.key}, {weighted}, {fill})"
        self._set_selection(None)

    @override
    def _set_selection(self, selection: ClassSelection | None) -> None:
        super()._set_selection(selection)
        self.numerator = MeanOperand(self, is_numerator=True)
        self.denominator = MeanOperand(self, is_numerator=False)

    @override
    def get_arguments(self) -> State:
        return {"term": self.term, "weighted": self.weighted, "fill": self.fill}

    def compute_values_and_weights(
        self, counts: OneVsRestCounts, memo: Memo
    ) -> tuple[Array, Array]:
        """Return each class's value of the term, and its weight in the mean."""
        values, support = self.term.evaluate_cached(counts, memo), counts.support
        if self.fill is not None:
            values = np.where(np.isnan(values), self.fill, values)
        # Excluding an undefined class with support would reward a model that never predicts it.
        return values, support if self.weighted else (support > 0) | ~np.isnan(values)

    @override
    def find_included_classes(self, counts: OneVsRestCounts, memo: Memo = None) -> Array:
        with np.errstate(all="ignore"):
            _, weights = self.compute_values_and_weights(counts, memo)
        return counts.find_selected_classes(self.selection) & (weights > 0)

    @override
    def compute_value(self, counts: OneVsRestCounts, memo: Memo) -> Array:
        numerator = self.numerator.evaluate_cached(counts, memo)
        return numerator / self.denominator.evaluate_cached(counts, memo)

    @override
    def replace_children(self, *children: Expr) -> Expr:
        mean = Mean(*children, weighted=self.weighted, fill=self.fill)
        return mean.restrict_classes(self.selection)


class MeanOperand(Expr):
    """The weighted sum of a mean's values, or the sum of its weights."""

    def __init__(self, mean: Mean, *, is_numerator: bool) -> None:
        self.mean, self.is_numerator = mean, is_numerator
        self.key = f"{'numerator' if is_numerator else 'denominator'} of {mean.key}"

    @override
    def compute_value(self, counts: OneVsRestCounts, memo: Memo) -> Array:
        def compute_term(source: OneVsRestCounts) -> Array:
            source_memo = memo if source is counts else None
            values, weights = self.mean.compute_values_and_weights(source, source_memo)
            if self.is_numerator:
                return np.where(weights > 0, weights * values, 0)
            return np.asarray(weights, float)

        return counts.sum_over_classes(compute_term, self.mean.selection)


TP = Region("TP", attrgetter("tp"), (1, 0, 0, 0, 0), per_class=True)
FN = Region("FN", attrgetter("fn"), (0, 1, 0, 0, 0), per_class=True)
FP = Region("FP", attrgetter("fp"), (0, 0, 1, 0, 0), per_class=True)
TN = Region("TN", attrgetter("tn"), (0, 0, 0, 1, 1), per_class=True)
CORRECT = Region("correct", methodcaller("count_correct"), (1, 0, 0, 1, 0))
WRONG = Region("wrong", methodcaller("count_incorrect"), (0, 1, 1, 0, 1))
ALL = Region("all", methodcaller("count_total"), (1, 1, 1, 1, 1))
#: Its coefficients are relative to the largest class, whichever class is positive.
LARGEST_CLASS = Region("largest class", methodcaller("count_largest_class"), (1, 1, 0, 0, 0))
#: Whole-matrix regions as per-class formulas. With over two classes, only ``ALL`` is equivalent.
PER_CLASS_EQUIVALENTS = {ALL.key: TP + FN + FP + TN, CORRECT.key: TP + TN, WRONG.key: FN + FP}


def build_distance_regions(power: int) -> tuple[Region, Region]:
    """Return the sums of ``distance ** power`` over the samples and over all chance pairs."""
    name = "distance" if power == 1 else "distance²"
    get_observed = methodcaller("sum_distances", power)
    get_chance = methodcaller("sum_chance_distances", power)
    return (
        Region(f"Σ {name}", get_observed, WRONG.coefficients, is_linear=False),
        Region(f"Σ row·column·{name}", get_chance, ALL.coefficients, is_linear=False),
    )


_REGIONS_BY_KEY = {
    region.key: region
    for regions in (
        (TP, FN, FP, TN, CORRECT, WRONG, ALL, LARGEST_CLASS),
        *map(build_distance_regions, (1, 2)),
    )
    for region in regions
}


def to_per_class_formula(expr: Expr) -> Expr:
    """Return ``expr`` with ``ALL`` expanded, so that it needs only one class's counts."""
    matrix_keys = [
        node.key
        for node in expr.walk(enter_reductions=False)
        if isinstance(node, Region | ClassReduction) and not node.per_class
    ]
    if invalid_key := next((key for key in matrix_keys if key != ALL.key), None):
        raise ValueError(
            f"The formula mixes one class's TP, FP, FN or TN with {invalid_key}, which describes "
            "the whole matrix. Write it in TP, FP, FN and TN alone, or wrap those in Sum()."
        )
    if not matrix_keys:
        return expr
    return expr.substitute_nodes(lambda node: PER_CLASS_EQUIVALENTS.get(node.key))


def sqrt(radicand: Operand) -> Expr:
    """Return the square root of a formula.

    Parameters
    ----------
    radicand : formula, Metric or float

    Returns
    -------
    formula
        Its value is undefined where ``radicand`` is negative.

    Raises
    ------
    TypeError
        If ``radicand`` is neither a formula nor a number.

    Examples
    --------
    >>> from cmwidget.metrics import TN, TP, sqrt
    >>> sqrt(TP * TN)
    √(TP · TN)
    """
    return Root(radicand)


#: A removed class of this module that pickles of release 0.1.0 name.
_MeanSide = ObjectPlaceholder
