"""A formula with a name, a direction, bounds and descriptive text."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import override

from cmwidget._migration import State
from cmwidget._typing import Array, Average
from cmwidget.counts.one_vs_rest import OneVsRestCounts
from cmwidget.metrics.expression import Expr, Mean, Memo, Region, Sum, to_per_class_formula


class Metric(Expr):
    """A named formula. It is accepted wherever a metric's name is, and in other formulas.

    Parameters
    ----------
    name : str
        The name in explanations and in the columns of data frames.
    formula : formula or Metric
        Arithmetic on ``TP``, ``FP``, ``FN``, ``TN`` and numbers, or on whole-matrix terms:
        ``CORRECT``, ``WRONG``, ``ALL``, ``Sum`` and ``Mean``.
    higher_is_better : bool or None, default True
        ``None`` for a descriptive metric, such as prevalence.
    title : str, optional
        The heading. By default, ``name`` with a capital first letter.
    term : str, optional
        The name inside a sentence. By default, ``title`` with a lowercase first letter, unless
        the first word looks like an acronym or a proper name.
    aliases : sequence of str, optional
        Other names, which the widget's metric search matches.
    sentence : str, optional
        A template of the value's meaning. ``[...]`` marks the numerator's phrase and ``<...>``
        the denominator's. In a phrase, ``{n}`` is its count, and ``{are}`` and ``{were}`` agree
        with it. ``{label}``, ``{rest}`` and ``{value}`` are the positive class, the other
        classes and the value.
    advice : str, optional
        One line on when to use the metric.
    group : str, default "Your own"
        The section of the widget's metric menu.
    bounds : tuple of 2 floats, default (-inf, inf)
        The minimum and maximum value. Intervals stay within them.
    undefined : str, optional
        The reason to report when the value is 0/0. It may contain ``{label}``.

    Raises
    ------
    TypeError
        If ``name`` is not a non-empty string, or ``formula`` uses no counts.
    ValueError
        If ``formula`` mixes per-class counts with a whole-matrix term other than ``ALL``.

    Examples
    --------
    >>> from cmwidget import ConfusionMatrix
    >>> from cmwidget.metrics import FP, TP, Metric
    >>> alerts = Metric("alerts per catch", (TP + FP) / TP, higher_is_better=False)
    >>> cm = ConfusionMatrix([[11, 3], [2, 9]], labels=["cat", "not cat"], pos_label="cat")
    >>> cm.explain(alerts)
    alerts per catch = 13/11 = 1.182 (positive class: cat)
    """

    def __init__(
        self,
        name: str,
        formula: Expr,
        *,
        higher_is_better: bool | None = True,
        title: str | None = None,
        term: str | None = None,
        aliases: Sequence[str] = (),
        sentence: str = "",
        advice: str = "",
        group: str = "Your own",
        bounds: tuple[float, float] = (-math.inf, math.inf),
        undefined: str | None = None,
    ) -> None:
        if not isinstance(name, str) or not name.strip():
            raise TypeError(
                f'name must be a non-empty string, as in Metric("name", formula); got {name!r}.'
            )
        if not isinstance(formula, Expr) or not any(
            isinstance(node, Region) for node in formula.walk()
        ):
            raise TypeError(
                f"The formula of {name!r} must be arithmetic on TP, FP, FN and TN from "
                f"cmwidget.metrics, such as TP / (TP + FP); got {formula!r}."
            )
        self.name = name
        self.title = title or name[0].upper() + name[1:]
        self.term = term or (name if name[0].isupper() and not title else _format_term(self.title))
        self.higher_is_better = higher_is_better
        self.aliases = tuple(aliases)
        self.sentence = sentence
        self.advice = advice
        self.group = group
        self.bounds = bounds
        self.undefined = undefined
        self._set_formula(to_per_class_formula(formula) if formula.per_class else formula)

    def _set_formula(self, formula: Expr) -> None:
        self.formula, self.children = formula, (formula,)
        self.key, self.per_class = formula.key, formula.per_class

    @property
    def is_cost(self) -> bool:
        """Whether this is a ``cost(...)``. It has no average over classes."""
        return self.name == "cost" and self.per_class

    @override
    def compute_value(self, counts: OneVsRestCounts, memo: Memo) -> Array:
        return self.formula.compute_value(counts, memo)

    @override
    def replace_children(self, *children: Expr) -> Metric:
        # A partly substituted formula need not pass the checks of __init__.
        metric = object.__new__(Metric)
        vars(metric).update(vars(self))
        vars(metric).pop("averages", None)
        metric._set_formula(*children)
        return metric

    @override
    def get_arguments(self) -> State:
        return {
            "name": self.name,
            "formula": self.formula,
            "higher_is_better": self.higher_is_better,
            "title": self.title,
            "term": self.term,
            "aliases": self.aliases,
            "sentence": self.sentence,
            "advice": self.advice,
            "group": self.group,
            "bounds": self.bounds,
            "undefined": self.undefined,
        }

    @cached_property
    def averages(self) -> dict[Average, Expr]:
        """The formula of each average. The metric must be per-class."""
        micro_average = self.substitute_nodes(
            lambda node: Sum(node) if isinstance(node, Region) else None
        )
        return {"macro": Mean(self), "weighted": Mean(self, weighted=True), "micro": micro_average}

    @override
    def __repr__(self) -> str:
        return f"Metric({self.name!r}, {self.key})"


def _format_term(title: str) -> str:
    """Return ``title`` with a lowercase initial, unless it starts with an acronym or a name."""
    first_word = title.split()[0]
    is_common_word = first_word[1:].islower() and not set(first_word) & set("’'–")
    return title[0].lower() + title[1:] if is_common_word else title


def unwrap_metric(expr: Expr) -> Expr:
    """Return the formula inside any :class:`Metric` wrappers of ``expr``."""
    return unwrap_metric(expr.formula) if isinstance(expr, Metric) else expr
