"""Each metric as data: the expression trees and templates that the front end interprets."""

from functools import lru_cache
from typing import Any, Literal, NotRequired, TypedDict

from cmwidget.inputs.class_set import ClassSet
from cmwidget.metrics.catalog import BUILTIN_METRICS, HEADLINE_METRICS, HIERARCHY_METRICS, accuracy
from cmwidget.metrics.cell_regions import CostRegion, DistanceRegion
from cmwidget.metrics.coefficients import MatrixStructure
from cmwidget.metrics.expression import (
    CellRegion,
    ClassReduction,
    Const,
    Expr,
    Mean,
    MeanOperand,
    Op,
    Region,
    Root,
    Sum,
)
from cmwidget.metrics.metric import Metric
from cmwidget.metrics.query import AVERAGES, MetricQuery
from cmwidget.metrics.segmentation import MASK_METRICS, get_titled_metric
from cmwidget.reporting.formula_layout import FormulaStep, build_formula_layout


class ConstantNode(TypedDict):
    type: Literal["constant"]
    value: float


class RegionNode(TypedDict):
    type: Literal["region"]
    name: str
    coefficients: list[float]
    is_linear: bool
    is_per_class: bool


class CellRegionNode(TypedDict):
    type: Literal["cells"]
    #: "distance", "cost", or the key of a ``SuperclassRegion``.
    kind: str
    #: The cells that it can depend on.
    coefficients: list[float]
    is_indicator: bool
    max_distance: NotRequired[float]
    costs: NotRequired[list[list[float]]]


class OperationNode(TypedDict):
    type: Literal["operation"]
    operator: str
    left: Expression
    right: Expression


class RootNode(TypedDict):
    type: Literal["root"]
    radicand: Expression


class SumNode(TypedDict):
    type: Literal["sum"]
    term: Expression
    excluded_classes: NotRequired[list[int]]


class MeanNode(TypedDict):
    type: Literal["mean"]
    term: Expression
    is_weighted: bool
    fill: float | None
    excluded_classes: NotRequired[list[int]]
    #: Set if the node stands for one side of the mean's fraction.
    part: NotRequired[Literal["numerator", "denominator"]]


class MetricNode(TypedDict):
    type: Literal["metric"]
    formula: Expression
    undefined_reason: str | None


type Expression = (
    ConstantNode
    | RegionNode
    | CellRegionNode
    | OperationNode
    | RootNode
    | SumNode
    | MeanNode
    | MetricNode
)


class FormulaNode(TypedDict, total=False):
    """A node of ``reporting.formula_layout``. A ``slot`` without ``of`` is a sum of cells."""

    text: str
    slot: int
    step: int
    of: FormulaNode
    row: list[FormulaNode]
    top: FormulaNode
    bottom: FormulaNode
    root: FormulaNode


class SentenceField(TypedDict, total=False):
    """A class name, a slot's value, or the verb form that agrees with a slot's value."""

    name: Literal["label", "rest"]
    slot: int
    one: str
    many: str


class Phrase(TypedDict):
    part: Literal["numerator", "denominator", ""]
    words: list[str | SentenceField]


class Slot(TypedDict):
    expression: Expression
    is_count: bool


class StepTemplate(TypedDict):
    name: str
    formula: FormulaNode
    slot: int
    #: For a sum or mean over classes: the slot of its per-class term.
    term_slot: int | None


class MetricTemplate(TypedDict):
    """The explanation of a metric for one average. The last step is the metric itself."""

    expression: Expression
    title: str
    slots: list[Slot]
    steps: list[StepTemplate]
    sentence: list[Phrase]
    uses_largest_class: bool


class MetricDefinition(TypedDict):
    key: str
    title: str
    term: str
    aliases: list[str]
    advice: str
    group: str
    is_per_class: bool
    is_cost: bool
    is_pinned: bool
    higher_is_better: bool | None
    #: ``None`` unless both bounds are finite.
    bounds: tuple[float, float] | None
    #: By average. The key "none" is always present.
    templates: dict[str, MetricTemplate]


def get_metric_key(metric: Metric) -> str:
    return metric.name if BUILTIN_METRICS.get(metric.name) is metric else f"custom:{metric.name}"


def has_averages(metric: Metric) -> bool:
    """Return whether ``average`` applies. Averaging a cost would cancel its prices."""
    return metric.per_class and not metric.is_cost


def serialize_expression(expression: Expr, classes: ClassSet | None = None) -> Expression:
    match expression:
        case Metric():
            formula = serialize_expression(expression.formula, classes)
            return MetricNode(type="metric", formula=formula, undefined_reason=expression.undefined)
        case Const():
            return ConstantNode(type="constant", value=expression.value)
        case CellRegion():
            return _serialize_cell_region(expression, classes)
        case Region():
            return RegionNode(
                type="region",
                name=expression.key,
                coefficients=list(expression.coefficients),
                is_linear=expression.is_linear,
                is_per_class=expression.per_class,
            )
        case Op():
            left, right = (serialize_expression(child, classes) for child in expression.children)
            return OperationNode(
                type="operation", operator=expression.operator, left=left, right=right
            )
        case Root():
            return RootNode(
                type="root", radicand=serialize_expression(expression.children[0], classes)
            )
        case Sum():
            return _add_exclusions(
                SumNode(type="sum", term=serialize_expression(expression.term)), expression
            )
        case Mean():
            return _serialize_mean(expression)
        case MeanOperand():
            node = _serialize_mean(expression.mean)
            node["part"] = "numerator" if expression.is_numerator else "denominator"
            return node
    raise TypeError(f"The front end has no node type for {type(expression).__name__}.")


def _serialize_mean(mean: Mean) -> MeanNode:
    term = serialize_expression(mean.term)
    node = MeanNode(type="mean", term=term, is_weighted=mean.weighted, fill=mean.fill)
    return _add_exclusions(node, mean)


def _add_exclusions[Node: (SumNode, MeanNode)](node: Node, reduction: ClassReduction) -> Node:
    if selection := reduction.selection:
        # A widget's only selection is that of the background.
        assert selection.is_complement
        node["excluded_classes"] = list(selection.indices)
    return node


def _serialize_cell_region(region: CellRegion, classes: ClassSet | None) -> CellRegionNode:
    node = CellRegionNode(
        type="cells",
        kind=region.key,
        coefficients=list(region.coefficients),
        is_indicator=region.is_indicator,
    )
    if isinstance(region, CostRegion):
        assert classes is not None
        node["kind"], node["costs"] = "cost", region.table.align_to_classes(classes).tolist()
    elif isinstance(region, DistanceRegion):
        node["kind"] = "distance"
        if region.max_distance is not None:
            node["max_distance"] = region.max_distance
    return node


def _serialize_step(step: FormulaStep) -> StepTemplate:
    formula: Any = step.tree
    term_slot = None if step.class_term is None else step.class_term.slot
    return StepTemplate(name=step.name, formula=formula, slot=step.slot, term_slot=term_slot)


def _build_template(query: MetricQuery, structure: MatrixStructure) -> MetricTemplate:
    layout = build_formula_layout(query, structure)
    sentence: Any = layout.sentence
    return MetricTemplate(
        expression=serialize_expression(query.expr, query.classes),
        title=query.title,
        slots=[
            Slot(expression=serialize_expression(slot.expr, query.classes), is_count=slot.is_count)
            for slot in layout.slots
        ],
        steps=[_serialize_step(step) for step in layout.steps],
        sentence=[Phrase(part=x.fraction_part, words=list(x.words)) for x in sentence],
        uses_largest_class=layout.uses_largest_class,
    )


@lru_cache(256)
def build_metric_definition(
    metric: Metric, *, is_binary: bool, classes: ClassSet | None = None
) -> MetricDefinition:
    """Return the definition for matrices of two classes, or of any other class count.

    ``classes`` is required if they have a background or count pixels, or if
    the metric has a cost table.
    """
    structure = MatrixStructure(present_class_count=2 if is_binary else 3, is_binary=is_binary)
    low, high = metric.bounds
    is_mask = classes is not None and classes.sample_unit == "pixel"
    titled = get_titled_metric(metric, classes)
    headline_metrics = (accuracy, *MASK_METRICS) if is_mask else HEADLINE_METRICS
    return MetricDefinition(
        key=get_metric_key(metric),
        title=titled.title,
        term=titled.term,
        aliases=list(titled.aliases),
        advice=metric.advice,
        group=metric.group,
        is_per_class=metric.per_class,
        is_cost=metric.is_cost,
        is_pinned=metric in (*headline_metrics, HIERARCHY_METRICS[0])
        or get_metric_key(metric) != metric.name,
        higher_is_better=metric.higher_is_better,
        bounds=(low, high) if high - low < float("inf") else None,
        templates={
            average or "none": _build_template(
                MetricQuery(metric=titled, positive_index=0, average=average, classes=classes),
                structure,
            )
            for average in ((None, *AVERAGES) if has_averages(metric) else (None,))
        },
    )
