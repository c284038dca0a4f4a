"""The parts that every table or frame with one row per group shares."""

from collections.abc import Collection, Mapping, Sequence
from itertools import islice
from typing import Any

import numpy as np

from cmwidget._formatting import describe_case_variants, format_count
from cmwidget._typing import Label
from cmwidget.counts.count_table import CountTable, format_coverage_note, format_dropped_note
from cmwidget.inputs.eager_frames import build_labelled_frame
from cmwidget.inputs.labels import format_label
from cmwidget.reporting.tables import Table
from cmwidget.stats.gap_intervals import MIN_GROUP_SIZE, is_small_group

MAX_LISTED_GROUPS = 30


def format_group_cluster_note(count_tables: Collection[CountTable]) -> str:
    """Return the notice that names the unit of resampling, or an empty string."""
    units = (table.clusters.unit for table in count_tables if table.clusters)
    return next((f"Intervals resample each group's {unit}s." for unit in units), "")


def format_small_group_note(count_table: CountTable) -> str:
    """Return the explanation of the mark on a small group, for groups like ``count_table``."""
    unit = count_table.clusters.unit if count_table.clusters else "sample"
    is_weighted = count_table.cells.squared_weight_sums is not None
    suffix = ", allowing for their weights" if is_weighted else ""
    return f"* Small group: under {MIN_GROUP_SIZE} {unit}s{suffix}."


def build_group_table(
    count_tables: Mapping[Label, CountTable],
    header: Sequence[str],
    rows: Sequence[Sequence[str]],
    *,
    caption: str = "",
    notes: Sequence[str] = (),
) -> Table:
    """Return each group's name and size before its entry of ``rows``, which may end early."""
    tables, listed = count_tables.values(), dict(islice(count_tables.items(), len(rows)))
    small_tables = {name: table for name, table in listed.items() if is_small_group(table)}
    full_rows = [
        [format_label(name) + (" *" if name in small_tables else ""), format_count(x.total), *row]
        for (name, x), row in zip(listed.items(), rows, strict=True)
    ]
    all_notes = [
        f"and {len(tables) - len(rows):,} more" if len(tables) > len(rows) else None,
        next(map(format_small_group_note, small_tables.values()), None),
        *notes,
        format_coverage_note(sum(x.total for x in tables), sum(x.abstained_total for x in tables)),
        format_dropped_note(
            sum(x.dropped_count for x in tables), next(iter(tables)).classes.sample_unit
        ),
        format_group_cluster_note(tables),
        next((describe_case_variants(table.classes.labels) for table in tables), None),
    ]
    return Table(
        caption=caption,
        header=["group", "size", *header],
        sections=[full_rows],
        notes=list(filter(None, all_notes)),
    )


def build_group_frame(
    count_tables: Mapping[Label, CountTable],
    key_names: Sequence[str],
    columns: Mapping[str, Any],
    backend: str,
) -> Any:
    """Return ``columns`` and the columns ``size`` and ``is_small``, with one row per group."""
    groups, tables = list(count_tables), count_tables.values()
    arrays = {
        **{name: np.asarray(values) for name, values in columns.items()},
        "size": np.array([table.total for table in tables]),
        "is_small": np.array(list(map(is_small_group, tables))),
    }
    names = list(map(format_label, groups))
    frame = build_labelled_frame("group", names, names, arrays, backend)
    if backend == "pandas":
        import pandas as pd

        frame.index = (
            pd.MultiIndex.from_tuples(groups, names=key_names)
            if len(key_names) > 1
            else pd.Index(groups, name=key_names[0], tupleize_cols=False)
        )
    return frame
