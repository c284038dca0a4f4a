"""Write docs/api.md from the signatures and numpydoc docstrings of the public names."""

import inspect
import re
import sys
import textwrap
from annotationlib import Format, get_annotations
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from itertools import starmap
from pathlib import Path
from types import ModuleType, get_original_bases
from typing import Any, get_args, is_typeddict

from numpydoc.docscrape import NumpyDocString

import cmwidget
from cmwidget.metrics.expression import Expr
from cmwidget.widget.base import BaseWidget

Property = property | cached_property

PAGE = Path(__file__).parents[1] / "docs" / "api.md"
OPENING = """\
<!-- Written by scripts/api_reference.py. Edit the docstrings, then run `make docs`. -->
# API

`import cmwidget as cmw`. Arguments are `(y_true, y_pred)`, rows are actual and columns are
predicted. A misspelled option raises. [Data](data.md) explains the input options, and
[Metrics](metrics.md) lists the names that a `metric` argument takes. An entry without a signature
is a result or a set of options: you do not construct it. Any name that is not on this page is
private, except the commands in [Teaching](teaching.md).
"""
_TOPICS = {
    "Start here": "explore ConfusionMatrix",
    "Explanations and reports": "Explanation Step Interval Report",
    "Error analysis": "Slices Slice CellFeatures CellFeature LabelIssues",
    "Groups and gaps": "Groups Gaps Gap",
    "Comparing and selecting models": (
        "compare Comparison ModelRanking RankedModel PairedTest make_scorer"
    ),
    "Thresholds and probabilities": (
        "ThresholdSweep Curve SweepGroups Calibration RiskCoverageCurve"
    ),
    "Multilabel": (
        "MultilabelMatrix MultilabelExplanation MultilabelReport MultilabelGroups "
        "MultilabelComparison"
    ),
    "Widgets": "ConfusionMatrixWidget",
}
_LIST_SECTIONS = ("Parameters", "Other Parameters", "Attributes", "Returns", "Yields", "Raises")
_MAX_SIGNATURE_LENGTH = 88
_MIN_INDEXED_METHOD_COUNT = 5
_REFERENCE = re.compile(r"(?<!\[)`([A-Z][\w.]+)`")
#: A member that takes or returns one of these types exists for other packages of cmwidget.
_INTERNAL_TYPES = re.compile(
    r"\b(Cell|CellCoefficients|ClassSet|CountTable|MetricQuery|PairedCounts|PredictionTable"
    r"|SampleSelection|SortedScores|StaticLayout|Table|Viewport)\b"
)
#: The other members that have no underscore for the same reason.
_INTERNAL_NAMES = re.compile(
    r"averages|axis_labels|calculation|cell_keys|compute_cell_values|find_excluded_cells|format_\w+"
    r"|from_bounds|from_reason|describe_outcomes|header|(get_)?highlight\w*|positive_index|query"
    r"|describe_conditions|get_conditions|get_view_layout"
    r"|is_filtered_by|row_(names|values|weights)|squared_counts|subject"
)
#: A widget's other members exist for its panels. Its docstring lists its traits.
_WIDGET_NAMES = re.compile(r"close|explanation|plot|save_\w+|selected_\w+")


def convert_markup(lines: Iterable[str]) -> str:
    """Convert reStructuredText inline code and roles to Markdown, and escape the other text."""
    text = re.sub(r":\w+:`~?", "`", "\n".join(lines)).replace("``", "`")
    parts = re.split(r"(`[^`]*`)", text)
    parts[::2] = [re.sub(r"[<$]", r"\\\g<0>", part) for part in parts[::2]]
    return "".join(parts).strip()


def format_paragraphs(lines: list[str]) -> Iterator[str]:
    """Yield each paragraph as Markdown, with doctests in code blocks."""
    for paragraph in filter(None, re.split(r"\n\n+", "\n".join(lines).strip())):
        prose, prompt, example = paragraph.partition(">>>")
        if prose:
            yield convert_markup([prose])
        if example:
            yield f"```pycon\n{re.sub(r' *# doctest:.*', '', prompt + example)}\n```"


def is_internal(name: str, type_names: str) -> bool:
    """Return whether the member `name`, which has these types, is omitted from the page."""
    return bool(
        name[0] == "_" or _INTERNAL_NAMES.fullmatch(name) or _INTERNAL_TYPES.search(type_names)
    )


def format_docstring(docstring: str) -> Iterator[str]:
    """Yield the Markdown blocks of a numpydoc docstring."""
    sections = NumpyDocString(docstring)
    summary = [sections["Signature"], *sections["Summary"], "", *sections["Extended Summary"]]
    yield from format_paragraphs(summary)
    for title in _LIST_SECTIONS:
        items = []
        for name, type_name, description in sections[title]:
            if title == "Attributes" and is_internal(name, type_name):
                continue
            term = f"`{name}`" if name else ""
            if type_name:
                type_name = convert_markup([type_name])
                term = f"{term} ({type_name})" if name else type_name
            text = convert_markup(description).replace("\n", "\n  ")
            items.append(f"- {term}: {text}" if text else f"- {term}")
        if len(items) == 1 and title in ("Returns", "Yields", "Raises"):
            yield f"**{title}** {items[0].removeprefix('- ')}"
        elif items:
            yield f"**{title}**\n\n" + "\n".join(items)
    for title in ("Notes", "References", "Examples"):
        yield from format_paragraphs(sections[title])


def format_signature(name: str, function: Any) -> str:
    """Return a code block with the parameters and their defaults.

    The annotations are omitted if the docstring lists the parameters, since it gives their types.
    """
    signature = inspect.signature(function, annotation_format=Format.STRING)
    parameters = [x for x in signature.parameters.values() if x.name not in ("self", "cls")]
    if NumpyDocString(inspect.getdoc(function) or "")["Parameters"]:
        parameters = [x.replace(annotation=x.empty) for x in parameters]
    signature = signature.replace(parameters=parameters)
    if inspect.isclass(function):
        signature = signature.replace(return_annotation=signature.empty)
    text = signature.format(quote_annotation_strings=False)
    lines = textwrap.wrap(name + text, _MAX_SIGNATURE_LENGTH, subsequent_indent="    ")
    return "\n".join(["```py", *lines, "```"])


def get_anchor(heading: str) -> str:
    return f"#{heading.lower().replace('.', '')}"


def format_link(heading: str) -> str:
    """Return a link to the entry of a name or of ``Class.member``, titled by its last part."""
    return f"[`{heading.rpartition('.')[2]}`]({get_anchor(heading)})"


def format_index(entries: Mapping[str, Any]) -> str:
    """Return a table with a link to each entry, and its docstring's first sentence."""
    rows = ["| Name | Summary |", "|---|---|"]
    for heading, value in entries.items():
        summary = re.split(r"(?<=\.) (?=[A-Z])", format_summary(inspect.getdoc(value)))[0]
        rows.append(f"| {format_link(heading)} | {summary.replace('|', r'\|')} |")
    return "\n".join(rows)


def format_summary(docstring: str | None) -> str:
    """Return the first paragraph of `docstring` on one line."""
    return convert_markup([" ".join((docstring or "").split("\n\n")[0].split())])


def is_own(value: Any) -> bool:
    return getattr(value, "__module__", "").startswith("cmwidget")


def get_function(member: Any) -> Any:
    """Return the function of a method, or the getter of a property."""
    functions = (getattr(member, name, None) for name in ("fget", "func", "__func__"))
    return next(filter(None, functions), member)


def get_type_names(member: Any) -> dict[str, str]:
    """Return the annotations of a method or of a property's getter, as text."""
    return get_annotations(get_function(member), format=Format.STRING)


def get_members(cls: type) -> dict[str, Any]:
    """Return the public methods and properties that cmwidget defines on `cls`."""
    if issubclass(cls, Expr):
        return {}
    member_types = (property, cached_property, classmethod, staticmethod)
    external_names = {name for base in cls.__mro__ if not is_own(base) for name in vars(base)}
    return {
        name: member
        for base in filter(is_own, reversed(cls.__mro__))
        for name, member in vars(base).items()
        if inspect.isfunction(member) or isinstance(member, member_types)
        if not issubclass(cls, BaseWidget) or _WIDGET_NAMES.fullmatch(name)
        if name not in external_names or member.__doc__
        if not is_internal(name, " ".join(get_type_names(member).values()))
    }


def format_property(name: str, member: Property) -> str:
    """Return a list item with the property's type and its docstring's first paragraph."""
    type_name = get_type_names(member).get("return", "Any")
    return f"- `{name}` (`{type_name}`): {format_summary(member.__doc__)}".removesuffix(": ")


def format_members(name: str, cls: type) -> Iterator[str]:
    """Yield the Markdown blocks for the properties and methods of `cls`."""
    members = get_members(cls)
    base_name, base = get_documenting_base(cls)
    base_members = get_members(base) if base is not cls else {}
    if shared_names := [x for x in members if is_equivalent(members[x], base_members.get(x))]:
        yield f"As in {format_link(base_name)}: {', '.join(f'`{x}`' for x in shared_names)}."
    attributes = NumpyDocString(inspect.cleandoc(cls.__doc__ or ""))["Attributes"]
    omitted_names = {*shared_names, *(x for item in attributes for x in item.name.split(", "))}
    members = {x: member for x, member in members.items() if x not in omitted_names}
    properties = {x: member for x, member in members.items() if isinstance(member, Property)}
    if properties:
        yield "**Properties**\n\n" + "\n".join(starmap(format_property, properties.items()))
    methods = {f"{name}.{x}": getattr(cls, x) for x in members if x not in properties}
    if len(methods) >= _MIN_INDEXED_METHOD_COUNT:
        yield "**Methods**\n\n" + format_index(methods)
    for heading, method in methods.items():
        yield f"#### {heading}"
        yield format_signature(heading.partition(".")[2], method)
        yield from format_docstring(inspect.getdoc(method) or "")


def get_documenting_base(cls: type) -> tuple[str, type]:
    """Return the name and the class of the entry that has the members which `cls` shares."""
    if issubclass(cls, BaseWidget):
        return "ConfusionMatrixWidget", cmwidget.ConfusionMatrixWidget
    if issubclass(cls, cmwidget.exercises.Exercise):
        return "Exercise", cmwidget.exercises.Exercise
    return cls.__name__, cls


def is_equivalent(member: Any, base_member: Any) -> bool:
    """Return whether `member` is `base_member`, or overrides it without a docstring."""
    return base_member is not None and (member is base_member or not member.__doc__)


def format_entry(name: str, value: Any, *, is_exported: bool) -> Iterator[str]:
    """Yield the Markdown blocks for one function or class."""
    yield f"### {name}"
    if is_exported and not inspect.isabstract(value):
        yield format_signature(name, value)
    yield from format_docstring(inspect.cleandoc(value.__doc__ or ""))
    if is_typeddict(value):
        yield f"Keys: {', '.join(f'`{key}`' for key in get_type_names(value))}."
    elif inspect.isclass(value):
        yield from format_members(name, value)


def get_exports(module: ModuleType) -> dict[str, Any]:
    """Return the functions and classes in ``module.__all__``, lowercase names first."""
    exports = {name: getattr(module, name) for name in module.__all__}
    names = [x for x in exports if inspect.isfunction(exports[x]) or inspect.isclass(exports[x])]
    names.sort(key=lambda name: name[0].isupper())
    # A class that is exported under two names is listed under the first.
    return {
        x: exports[x] for i, x in enumerate(names) if exports[x] not in map(exports.get, names[:i])
    }


def find_referenced_classes(value: Any) -> Iterator[Any]:
    """Yield what a function or a class's members return, and the types of their ``**options``."""
    members = [value]
    if inspect.isclass(value):
        # The item type of a generic sequence, such as Slice for Slices.
        for base in get_original_bases(value):
            yield from get_args(base)
        members = list(get_members(value).values())
    for function in map(get_function, members):
        type_names = get_type_names(function)
        annotation = f"{type_names.get('return', '')} {type_names.get('options', '')}"
        for name in re.findall(r"\b[A-Z]\w+", annotation):
            yield getattr(sys.modules[function.__module__], name, None)


def find_result_classes(roots: Iterable[Any], exports: Iterable[Any]) -> dict[str, type]:
    """Return the classes outside `exports` that users can reach from `roots`."""
    pending, seen, result_classes = list(roots), set(exports), {}
    while pending:
        for cls in find_referenced_classes(pending.pop()):
            if inspect.isclass(cls) and is_own(cls) and cls not in seen:
                seen.add(cls)
                pending.append(cls)
                result_classes[cls.__name__] = cls
    return dict(sorted(result_classes.items()))


def group_by_topic(entries: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
    """Return `entries` by section title. A name outside `_TOPICS` is in the last section."""
    remaining = dict(entries)
    sections = {
        title: {name: remaining.pop(name) for name in names.split()}
        for title, names in _TOPICS.items()
    }
    widgets = {x: remaining.pop(x) for x in list(remaining) if x.endswith("Widget")}
    sections["Widgets"] |= widgets
    return sections | {"Options and other results": remaining}


def link_references(blocks: list[str]) -> Iterator[str]:
    """Yield each block with links on the classes and methods that have an entry."""
    headings = {block.lstrip("# ") for block in blocks if block.startswith("###")}

    def replace_reference(match: re.Match[str]) -> str:
        return f"[{match[0]}]({get_anchor(match[1])})" if match[1] in headings else match[0]

    for block in blocks:
        yield block if block.startswith("```") else _REFERENCE.sub(replace_reference, block)


def render_reference() -> str:
    """Return the text of docs/api.md."""
    modules = [cmwidget.metrics, cmwidget.exercises]
    root_exports = get_exports(cmwidget)
    module_sections = {module.__name__: get_exports(module) for module in modules}
    exports = [x for section in (root_exports, *module_sections.values()) for x in section.values()]
    result_classes = find_result_classes(root_exports.values(), exports)
    contents, blocks = ["| Topic | Names |", "|---|---|"], []
    for title, entries in (group_by_topic(root_exports | result_classes) | module_sections).items():
        contents.append(f"| {title} | {', '.join(map(format_link, entries))} |")
        blocks.append(f"## {title}")
        if module := sys.modules.get(title):
            blocks += format_docstring(module.__doc__ or "")
            if constants := [f"`{name}`" for name in module.__all__ if name.isupper()]:
                blocks.append(f"Constants: {', '.join(constants)}.")
        for name, value in entries.items():
            blocks += format_entry(name, value, is_exported=name not in result_classes)
    return "\n\n".join([OPENING.strip(), "\n".join(contents), *link_references(blocks)]) + "\n"


if __name__ == "__main__":
    PAGE.write_text(render_reference(), encoding="utf-8")
