"""Drop the slices that are significant only because they overlap worse ones."""

import math
from collections.abc import Callable, Sequence
from itertools import batched

import numpy as np

from cmwidget.stats.slicing.search import Finding
from cmwidget.stats.slicing.significance import GroupedRows, LevelTable, Population

#: Only this many leading slices can explain others, which bounds the groups of a lazy query.
MAX_EXPLAINER_COUNT = 16
_BATCH_SIZE = 16


def drop_explained(
    findings: Sequence[Finding],
    population: Population,
    count_memberships: Callable[[Sequence[Finding]], GroupedRows],
    alpha: float,
) -> list[Finding]:
    """Return the findings that stay significant without the samples of their explainers.

    An explainer is a retained finding with a smaller p-value and a mean score at least as high.

    Parameters
    ----------
    count_memberships
        Returns the population, in which level `i` is 1 within the `i`-th given finding, else 0.
    """
    findings = sorted(findings, key=lambda finding: finding.log_p)
    means = {x: np.average(population.scores, weights=x.cell_weights) for x in findings}
    tolerance = 1e-9 * np.abs(population.scores).max()
    retained = findings[:1]
    for batch in batched(findings[1:], _BATCH_SIZE, strict=False):
        members = [*retained[:MAX_EXPLAINER_COUNT], *batch]
        rows = count_memberships(members)
        bit_masks = np.zeros(len(rows.cells), np.uint32)
        for bit, is_member in rows.levels.items():
            bit_masks |= is_member.astype(np.uint32) << bit
        patterns, pattern_indices = np.unique(bit_masks, return_inverse=True)
        table = LevelTable(population, rows, pattern_indices, len(patterns))
        masks = {x: (patterns[table.levels] >> bit) % 2 == 1 for bit, x in enumerate(members)}
        for finding in batch:
            is_removed = np.zeros(len(table.levels), bool)
            for explainer in retained[:MAX_EXPLAINER_COUNT]:
                if means[explainer] >= means[finding] - tolerance:
                    is_removed |= masks[explainer]
            inside, outside = masks[finding] & ~is_removed, ~masks[finding] & ~is_removed
            if (masks[finding] & is_removed).any():
                log_p = table.compute_log_p(inside[None], outside[None])[0]
                if log_p + finding.log_multiplier > math.log(alpha):
                    continue
            retained.append(finding)
    return retained
