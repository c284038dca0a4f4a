"""Write docs/metrics.md from the metrics' own definitions."""

from pathlib import Path

from cmwidget import ConfusionMatrix
from cmwidget._formatting import format_count
from cmwidget.metrics import CATALOGUE, Metric

PAGE_PATH = Path(__file__).parents[1] / "docs" / "metrics.md"
BINARY_MATRIX = ConfusionMatrix([[11, 3], [2, 9]], ["cat", "dog"], pos_label="cat")
MULTICLASS_MATRIX = ConfusionMatrix([[11, 1, 2], [2, 9, 3], [1, 1, 8]])

HEADER = """\
<!-- Written by scripts/metric_reference.py. Edit that or the catalog, then run it. -->
# Metrics

Names are matched without regard to case, spaces or hyphens. The examples use this matrix:

```pycon
>>> import cmwidget as cmw
>>> cm = cmw.ConfusionMatrix([[11, 3], [2, 9]], labels=["cat", "dog"], pos_label="cat")
>>> cm.explain("recall")
recall = 11/14 = 0.786 (positive class: cat)
>>> cm.score("recall", pos_label="dog")
0.818...
>>> cm.score("recall", average="macro")  # also "weighted" and "micro"
0.801...
>>> cm.by_class("recall")
array([0.78571429, 0.81818182])
```

## Rules

- A metric of **one class** sets it against the rest, and needs `pos_label` or `average`. Some
  [labels](data.md#labels) imply the positive class.
- **0/0 is NaN**, and `cm.explain(...).reason` says why. Any other number over 0 is infinite.
  `zero_division=` replaces NaN with a number.
- **Averages** ignore a class that is neither actual nor predicted, or that weighs nothing. They
  leave out, and name, a class with no actual cases and no defined value. Any other undefined class
  makes the average undefined, since skipping it would reward a model for ignoring that class.
  `labels=` and `background=` [restrict an average](classes.md#background-and-subsets).
- **MAE, within-one accuracy and weighted kappas** need
  [ordered classes](classes.md#ordered-classes).
- [Cost tables and the metrics of a hierarchy](classes.md) give each cell its own coefficient.
"""

FOOTER = """\
## Your own

A `Metric` goes wherever a name goes. Its value, formula, highlight and interval all come from the
one expression.

```pycon
>>> from cmwidget.metrics import FP, TP, Mean, Metric, cost, fbeta, find_metric
>>> alerts = Metric("alerts per detection", (TP + FP) / TP, higher_is_better=False)
>>> cm.explain(alerts)
alerts per detection = 13/11 = 1.182 (positive class: cat)
>>> cm.score(fbeta(3))  # or "f3"
0.791...
>>> cm.score(cost(fp=1, fn=10))  # the total cost
32.0
>>> mean_iou = Metric("mean IoU", Mean(find_metric("iou")), bounds=(0, 1))  # metrics combine
>>> cm.score(mean_iou)
0.665...
```

| In a formula | Meaning |
|---|---|
| `TP`, `FN`, `FP`, `TN` | One class against the rest |
| `ALL` | Every sample |
| `CORRECT`, `WRONG` | The diagonal, and the other cells. Neither mixes with one class's regions |
| `+ - * /`, `** 2`, `sqrt`, numbers | Arithmetic |
| `Sum(x)`, `Mean(x)` | Over the classes that are actual or predicted |

Give `bounds=` if the metric has a range: intervals then stay inside it, and those of its averages
are more reliable. [`Metric`](api.md#metric) has the options for its title, sentence and advice.
"""


def format_formula(matrix: ConfusionMatrix, metric: Metric) -> str:
    explanation = matrix.explain(metric)
    definitions = [
        f"`{step.name} = {step.formula}`"
        for step in explanation.steps
        if step.name and step.name in explanation.formula
    ]
    return f"`{explanation.formula}`" + (
        f", where {' and '.join(definitions)}" if definitions else ""
    )


def format_entry(metric: Metric) -> str:
    example = BINARY_MATRIX.explain(metric)
    low, high = map(format_count, metric.bounds)
    directions = {True: ", higher is better", False: ", lower is better", None: ""}
    scope = "One class" if metric.per_class else "The whole matrix"
    formula = format_formula(BINARY_MATRIX if metric.per_class else MULTICLASS_MATRIX, metric)
    items = [
        f"Name: `{metric.name}`" + "".join(f", {alias}" for alias in metric.aliases),
        f"Formula: {formula}",
        f"{scope}; {low} to {high}{directions[metric.higher_is_better]}",
        f"Example: `{example.calculation}`. {example.sentence}",
    ]
    return "\n".join(
        [f"### {metric.title}", "", metric.advice, "", *(f"- {item}" for item in items), ""]
    )


def build_page() -> str:
    groups: dict[str, list[Metric]] = {}
    for metric in CATALOGUE.values():
        groups.setdefault(metric.group, []).append(metric)
    index = ["## Catalogue", "", "| Group | Names |", "|---|---|"]
    sections = []
    for group, metrics in groups.items():
        index.append(f"| {group} | {', '.join(f'`{metric.name}`' for metric in metrics)} |")
        sections += [f"## {group}\n", *map(format_entry, metrics)]
    return "\n".join([HEADER, *index, "", *sections, FOOTER])


if __name__ == "__main__":
    PAGE_PATH.write_text(build_page(), encoding="utf-8")
