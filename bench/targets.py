"""The jobs that ``--targets`` runs, whose table is published in docs/performance.md."""

from collections.abc import Iterator
from importlib import import_module

from bench.harness import Job

#: The browser is last, since its processes stay alive until the interpreter exits.
JOB_NAMES_BY_MODULE = {
    "core": [
        "Count 8M integers",
        "Count 120 labels",
        "Count 1M strings, list",
        "Count 1M strings, numpy",
        "Count 1M strings, pandas",
        "Count 1M strings, Polars",
        "Count 1M strings, Arrow",
        "Count and print a report, 800k labels",
        "Sweep 1.2M scores and give ROC AUC",
        "`import cmwidget`",
        "Import, count and score",
    ],
    "drawing": [
        *(f"Draw {class_count:,} classes to PNG" for class_count in (2, 10, 30, 100, 1000)),
        "Build and display the widget, 10 classes",
    ],
    "error_analysis": [
        "Find slices: 100k rows, 15 text columns, depth 2",
        "Find label issues: 200k rows, 50 classes",
    ],
    "groups": ["Gaps between 24 groups, 200k rows"],
    "multilabel": ["Multilabel report: 300k rows, 40 labels, int64"],
    "probabilities": ["Macro ROC AUC, 200k rows, 50 classes"],
    "nested": ["Count 200 masks of 512 × 512"],
    "memory": [
        "Memory added by counting 8M integers",
        "Memory added by counting 200 masks from a generator",
        "Peak memory of score, report and widget: 20,000 classes, 1M rows",
        "Peak memory of the same in 5,000 groups",
        "Synced state of a ten-class widget, 1M rows",
    ],
    "browser": [
        "Choose a metric, 10 classes",
        "Choose a metric, 1,000 classes",
        "Choose a class, 10 classes",
        "Choose a class, 1,000 classes",
        "Move the threshold, 1M scores",
        "Move the threshold, 1M scores, busy kernel",
        "Move the prevalence",
        "Edit a count, 10 classes",
        "Normalize, 10 classes",
        "Click a cell, to its samples, 10 classes",
        "Sort 1M errors by margin, pandas",
        "Search 1M errors, pandas",
    ],
}


def generate_target_jobs() -> Iterator[Job]:
    for module_name, job_names in JOB_NAMES_BY_MODULE.items():
        jobs = {job.name: job for job in import_module(f"bench.{module_name}").generate_jobs()}
        yield from (jobs[name] for name in job_names)
